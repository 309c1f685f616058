vars:
  pvcs: /api/v1/namespaces/$ns/persistentvolumeclaims
  pvs: /api/v1/persistentvolumes
  scs: /apis/storage.k8s.io/v1/storageclasses
  drivers: /apis/storage.k8s.io/v1/csidrivers
  csinodes: /apis/storage.k8s.io/v1/csinodes
  capacities: /apis/storage.k8s.io/v1/namespaces/$ns/csistoragecapacities
  attachments: /apis/storage.k8s.io/v1/volumeattachments
  vacs: /apis/storage.k8s.io/v1/volumeattributesclasses
  table: application/json;as=Table;v=v1;g=meta.k8s.io
  pvc: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  pv: {apiVersion: v1, kind: PersistentVolume, metadata: {name: $ns}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /data}}}
  bare: {apiVersion: v1, kind: PersistentVolume, metadata: {name: $ns}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}}
  affinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]}}
  sc: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $ns}, provisioner: example.com/disk}
  driver: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: $ns}}
  csinode: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: $ns}, spec: {drivers: [{name: a, nodeID: a}]}}
  capacity: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: a}, storageClassName: a}
  attachment: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: $ns}, spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
  vac: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: $ns}, driverName: a, parameters: {iops: "1"}}

scenarios:
- name: a claim needs a mode and a size
  steps:
  - {post: $pvcs, body: $pvc, set: {spec: {}}}
  - {post: $pvcs, body: $pvc, set: {spec.accessModes: [Nope, ReadWriteOncePod, ReadWriteOnce], spec.resources.requests.storage: 0}}
  - {post: $pvcs, body: $pvc, set: {spec.storageClassName: A, spec.volumeMode: Nope, spec.volumeAttributesClassName: B, spec.selector: {matchLabels: {a: "b c"}}}}
  - {post: $pvcs, body: $pvc, set: {spec.resources: {requests: {storage: 1.1Ki}, limits: {storage: 1m}}, metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}, status: {phase: Bound}}}
  - {delete: $pvcs/a}

- name: the data source of a claim
  steps:
  - {post: $pvcs, body: $pvc, set: {spec.dataSource: {kind: PersistentVolumeClaim, name: b}}, pick: [spec]}
  - {post: $pvcs, body: $pvc, name: b, set: {spec.dataSource: {kind: Other, name: b}}, pick: [spec]}
  - {post: $pvcs, body: $pvc, name: c, set: {spec.dataSourceRef: {apiGroup: example.com, kind: Other, name: b}}, pick: [spec]}
  - {post: $pvcs, body: $pvc, name: d, set: {spec.dataSourceRef: {kind: PersistentVolumeClaim, name: b, namespace: other}}, pick: [spec]}
  - {post: $pvcs, body: $pvc, name: e, set: {spec.dataSourceRef: {}}}
  - {post: $pvcs, body: $pvc, name: e, set: {spec.dataSourceRef: {kind: PersistentVolumeClaim, name: a}, spec.dataSource: {kind: PersistentVolumeClaim, name: b}}, pick: [details.causes.*.field]}
  - {put: $pvcs/a, body: $pvc, set: {spec.dataSource: {kind: PersistentVolumeClaim, name: b}}, pick: [spec]}

- name: a refused change of a claim shows the difference
  steps:
  - {post: $pvcs, body: $pvc, pick: []}
  - {merge: $pvcs/a, body: {spec: {resources: {requests: {storage: 2Gi}}}}}
  - {merge: $pvcs/a, body: {spec: {volumeMode: Block}}}
  - {merge: $pvcs/a, body: {spec: {volumeAttributesClassName: fast, selector: {matchLabels: {a: b}}}}}
  - {merge: $pvcs/a, body: {spec: {resources: {requests: {storage: "1073741824"}}}}, pick: [spec]}
  - {merge: $pvcs/a, body: {spec: {volumeName: pv, storageClassName: a, accessModes: [ReadOnlyMany]}}}

- name: a claim gets its class once
  steps:
  - {post: $pvcs, body: $pvc, pick: []}
  - {merge: $pvcs/a, body: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}}}
  - {merge: $pvcs/a, body: {spec: {storageClassName: a}}, pick: [spec]}
  - {merge: $pvcs/a, body: {spec: {storageClassName: b}}}
  - {post: $pvcs, body: $pvc, name: b, set: {metadata.annotations: {volume.beta.kubernetes.io/storage-class: a}}, pick: []}
  - {merge: $pvcs/b, body: {spec: {storageClassName: b}}}
  - {merge: $pvcs/b, body: {spec: {storageClassName: a}}, pick: [spec]}

- name: a bound claim grows only if its class allows
  steps:
  - {post: $scs, body: $sc, pick: []}
  - {post: $pvcs, body: $pvc, set: {spec.storageClassName: $ns, spec.volumeName: pv}, pick: []}
  - {merge: $pvcs/a/status, body: {status: {phase: Bound, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}}, pick: []}
  - {merge: $pvcs/a, body: {spec: {resources: {requests: {storage: 3Gi}}}}}
  - {merge: $scs/$ns, body: {allowVolumeExpansion: true}, pick: []}
  - {merge: $pvcs/a, body: {spec: {resources: {requests: {storage: 3Gi}}}}, until: 200, pick: [spec]}
  - {merge: $pvcs/a, body: {spec: {resources: {requests: {storage: 2Gi}}, volumeAttributesClassName: fast}}, pick: [spec]}
  - {merge: $pvcs/a, body: {spec: {resources: {requests: {storage: 1Gi}}}}}
  - {merge: $pvcs/a/status, body: {status: {currentVolumeAttributesClassName: fast}}, pick: [status]}
  - {merge: $pvcs/a, body: {spec: {volumeAttributesClassName: null}}}
  - {merge: $pvcs/a, body: {spec: {volumeAttributesClassName: ""}}}
  - {post: $pvcs, body: $pvc, name: b, pick: []}
  - {get: $pvcs, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: the status of a claim
  steps:
  - {post: $pvcs, body: $pvc, pick: []}
  - {merge: $pvcs/a/status, body: {status: {capacity: {storage: -1}, allocatedResources: {cpu: -1}, allocatedResourceStatuses: {storage: Nope}}}}
  - {merge: $pvcs/a/status, body: {status: {phase: Nope, conditions: [{type: Resizing}], modifyVolumeStatus: {}}}}
  - {get: "$pvcs?fieldSelector=status.phase=Nope"}

- name: a volume needs a size, a mode and one source
  steps:
  - {post: $pvs, body: $pv, set: {spec: {}}}
  - {post: $pvs, body: $pv, set: {spec.capacity: {cpu: -1}, spec.accessModes: [Nope], spec.persistentVolumeReclaimPolicy: Nope, spec.storageClassName: A, spec.volumeMode: Nope}}
  - {post: $pvs, body: $pv, set: {spec.nfs: {}, spec.csi: {}, spec.local: {}, spec.cephfs: {}, spec.gcePersistentDisk: {}}}
  - {post: $pvs, body: $pv, set: {spec.hostPath.path: /, spec.persistentVolumeReclaimPolicy: Recycle, spec.volumeAttributesClassName: ""}}
  - {post: $pvs, body: $pv, set: {status: {phase: Bound}}}
  - {delete: $pvs/$ns}

- name: the sources of a volume
  steps:
  - {post: $pvs, body: $bare, set: {spec.local: {path: a/../b}}}
  - {post: $pvs, body: $bare, set: {spec.nfs: {path: a}}}
  - {post: $pvs, body: $bare, set: {spec.csi: {driver: A_, nodePublishSecretRef: {}, controllerExpandSecretRef: {name: A, namespace: B}, nodeStageSecretRef: {}}}}
  - {post: $pvs, body: $bare, set: {spec.iscsi: {iqn: a, lun: 256, chapAuthSession: true}}}
  - {post: $pvs, body: $bare, set: {spec.hostPath: {path: ../a, type: Nope}}}
  - {post: "$pvs?dryRun=All", body: $bare, set: {spec.rbd: {monitors: [a], image: a}}}
  - {post: "$pvs?dryRun=All", body: $bare, set: {spec.azureDisk: {diskName: a, diskURI: "https://example.com/a"}}}
  - {post: "$pvs?dryRun=All", body: $bare, set: {spec.scaleIO: {gateway: a, system: a, volumeName: a}}}
  - {post: "$pvs?dryRun=All", body: $bare, set: {spec.iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a"}}}

- name: a volume's source and affinity are fixed
  steps:
  - {post: $pvs, body: $pv, set: {spec.nodeAffinity: {}}}
  - {post: $pvs, body: $pv, set: {spec.nodeAffinity: {required: {}}}}
  - {post: $pvs, body: $pv, pick: []}
  - {merge: $pvs/$ns, body: {spec: {hostPath: {path: /other}, volumeMode: Block}}}
  - {merge: $pvs/$ns, body: {spec: {nodeAffinity: $affinity, capacity: {storage: 2Gi}, persistentVolumeReclaimPolicy: Recycle}}}
  - {merge: $pvs/$ns, body: {spec: {nodeAffinity: null}}}
  - {merge: $pvs/$ns, body: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{}]}}}}}

- name: a volume's phase, warnings and table
  steps:
  - {post: $pvs, body: $pv, set: {spec.claimRef: {namespace: a, name: b}, spec.accessModes: [ReadWriteMany, ReadWriteOnce], spec.nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}}}}
  - {merge: $pvs/$ns/status, body: {status: {phase: Bound, reason: Why, lastPhaseTransitionTime: "2001-02-03T04:05:06Z"}}, pick: [status]}
  - {merge: $pvs/$ns/status, body: {status: {lastPhaseTransitionTime: null}}, pick: [status]}
  - {merge: $pvs/$ns/status, body: {status: {phase: Released}}, pick: [status]}
  - {get: $pvs/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a StorageClass is checked
  steps:
  - {post: $scs, body: $sc, set: {provisioner: null, reclaimPolicy: Recycle, volumeBindingMode: Nope, parameters: {"": a}}}
  - {post: $scs, body: $sc, set: {provisioner: "A b"}}
  - {post: $scs, body: $sc, set: {allowedTopologies: [{matchLabelExpressions: [{key: "a b"}, {key: a, values: [a, a]}, {key: a, values: [b]}]}, {}, {}]}}
  - {post: $scs, body: $sc, set: {allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [a]}]}]}}

- name: a StorageClass is nearly immutable
  steps:
  - {post: $scs, body: $sc}
  - {merge: $scs/$ns, body: {provisioner: b, parameters: {a: b}, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer}}
  - {merge: $scs/$ns, body: {allowVolumeExpansion: true, mountOptions: [a]}}
  - {get: $scs/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {delete: $scs/$ns}

- name: a CSIDriver
  steps:
  - {post: $drivers, body: $driver, set: {spec: {fsGroupPolicy: Nope, volumeLifecycleModes: [Nope], tokenRequests: [{expirationSeconds: 1}, {}], nodeAllocatableUpdatePeriodSeconds: 1}}}
  - {post: $drivers, body: $driver, name: $repeat(A*64)}
  - {post: $drivers, body: $driver}
  - {merge: $drivers/$ns, body: {spec: {attachRequired: false, volumeLifecycleModes: [Ephemeral]}}}
  - {merge: $drivers/$ns, body: {spec: {podInfoOnMount: true, tokenRequests: [{audience: a}, {}]}}}
  - {get: $drivers/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {put: $drivers/$ns, body: $driver}

- name: a CSINode
  steps:
  - {post: $csinodes, body: $csinode, set: {spec.drivers: [{}, {name: a, nodeID: $repeat(a*257), allocatable: {count: -1}, topologyKeys: ["", a, a]}, {name: a, nodeID: a}]}}
  - {post: $csinodes, body: $csinode}
  - {merge: $csinodes/$ns, body: {spec: {drivers: [{name: a, nodeID: b}]}}}
  - {merge: $csinodes/$ns, body: {spec: {drivers: [{name: a, nodeID: a, allocatable: {count: 1}}]}}}
  - {get: $csinodes/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a CSIStorageCapacity
  steps:
  - {post: $capacities, body: $capacity, set: {storageClassName: null, capacity: -1, nodeTopology: {matchLabels: {a: "b c"}}}}
  - {post: $capacities, body: $capacity, set: {capacity: 1024Mi, nodeTopology: {matchLabels: {beta.kubernetes.io/os: a}}}}
  - {merge: $capacities/a, body: {storageClassName: b, nodeTopology: null}}
  - {get: $capacities, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
  - {delete: $capacities/a}

- name: a VolumeAttachment
  steps:
  - {post: $attachments, body: $attachment, set: {spec: {}}}
  - {post: $attachments, body: $attachment, set: {spec.source: {inlineVolumeSpec: {capacity: {storage: 1}, storageClassName: a}}}}
  - {post: $attachments, body: $attachment}
  - {merge: $attachments/$ns, body: {spec: {nodeName: b}}}
  - {merge: $attachments/$ns/status, body: {status: {attachError: {message: $repeat(a*1025), errorCode: -1}}}, pick: [message]}
  - {merge: $attachments/$ns/status, body: {metadata: {labels: {a: b}}, status: {attached: true, attachError: null}}}
  - {get: $attachments/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}

- name: a VolumeAttributesClass
  steps:
  - {post: $vacs, body: $vac, set: {driverName: null, parameters: null}}
  - {post: $vacs, body: $vac, set: {parameters: {a: ""}}}
  - {merge: $vacs/$ns, body: {driverName: b, parameters: {b: c}}}
  - {get: $vacs/$ns, accept: $table, pick: [columnDefinitions.*.name, rows.*.cells]}
