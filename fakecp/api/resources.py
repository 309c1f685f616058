"""Names of resources, as a client addresses them."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Resource:
    group: str
    version: str
    plural: str
    kind: str
    namespaced: bool = True
    api_version: str = field(init=False, compare=False, repr=False)
    name: str = field(init=False, compare=False, repr=False)
    """As in messages and in CRD names: `pods`, `deployments.apps`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "api_version", f"{self.group}/{self.version}" if self.group else self.version)
        object.__setattr__(self, "name", f"{self.plural}.{self.group}" if self.group else self.plural)

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        root = f"/apis/{self.api_version}" if self.group else f"/api/{self.version}"
        scope = f"namespaces/{namespace}" if namespace and self.namespaced else ""
        return "/".join(part for part in (root, scope, self.plural, name, subresource) if part)


def _cluster_scoped(group: str, version: str, plural: str, kind: str) -> Resource:
    return Resource(group, version, plural, kind, namespaced=False)


CONFIG_MAPS = Resource("", "v1", "configmaps", "ConfigMap")
ENDPOINTS = Resource("", "v1", "endpoints", "Endpoints")
EVENTS = Resource("", "v1", "events", "Event")
LIMIT_RANGES = Resource("", "v1", "limitranges", "LimitRange")
NAMESPACES = _cluster_scoped("", "v1", "namespaces", "Namespace")
NODES = _cluster_scoped("", "v1", "nodes", "Node")
PERSISTENT_VOLUME_CLAIMS = Resource("", "v1", "persistentvolumeclaims", "PersistentVolumeClaim")
PERSISTENT_VOLUMES = _cluster_scoped("", "v1", "persistentvolumes", "PersistentVolume")
PODS = Resource("", "v1", "pods", "Pod")
REPLICATION_CONTROLLERS = Resource("", "v1", "replicationcontrollers", "ReplicationController")
RESOURCE_QUOTAS = Resource("", "v1", "resourcequotas", "ResourceQuota")
SECRETS = Resource("", "v1", "secrets", "Secret")
SERVICE_ACCOUNTS = Resource("", "v1", "serviceaccounts", "ServiceAccount")
SERVICES = Resource("", "v1", "services", "Service")

CONTROLLER_REVISIONS = Resource("apps", "v1", "controllerrevisions", "ControllerRevision")
DAEMON_SETS = Resource("apps", "v1", "daemonsets", "DaemonSet")
DEPLOYMENTS = Resource("apps", "v1", "deployments", "Deployment")
REPLICA_SETS = Resource("apps", "v1", "replicasets", "ReplicaSet")
STATEFUL_SETS = Resource("apps", "v1", "statefulsets", "StatefulSet")
CRON_JOBS = Resource("batch", "v1", "cronjobs", "CronJob")
JOBS = Resource("batch", "v1", "jobs", "Job")
HORIZONTAL_POD_AUTOSCALERS = Resource("autoscaling", "v2", "horizontalpodautoscalers", "HorizontalPodAutoscaler")
POD_DISRUPTION_BUDGETS = Resource("policy", "v1", "poddisruptionbudgets", "PodDisruptionBudget")

CLUSTER_ROLE_BINDINGS = _cluster_scoped("rbac.authorization.k8s.io", "v1", "clusterrolebindings", "ClusterRoleBinding")
CLUSTER_ROLES = _cluster_scoped("rbac.authorization.k8s.io", "v1", "clusterroles", "ClusterRole")
ROLE_BINDINGS = Resource("rbac.authorization.k8s.io", "v1", "rolebindings", "RoleBinding")
ROLES = Resource("rbac.authorization.k8s.io", "v1", "roles", "Role")

_ADMISSION = ("admissionregistration.k8s.io", "v1")
ADMISSION_POLICIES = _cluster_scoped(*_ADMISSION, "validatingadmissionpolicies", "ValidatingAdmissionPolicy")
ADMISSION_POLICY_BINDINGS = _cluster_scoped(
    *_ADMISSION, "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding"
)
MUTATING_WEBHOOKS = _cluster_scoped(*_ADMISSION, "mutatingwebhookconfigurations", "MutatingWebhookConfiguration")
VALIDATING_WEBHOOKS = _cluster_scoped(*_ADMISSION, "validatingwebhookconfigurations", "ValidatingWebhookConfiguration")

CRDS = _cluster_scoped("apiextensions.k8s.io", "v1", "customresourcedefinitions", "CustomResourceDefinition")
CSI_DRIVERS = _cluster_scoped("storage.k8s.io", "v1", "csidrivers", "CSIDriver")
ENDPOINT_SLICES = Resource("discovery.k8s.io", "v1", "endpointslices", "EndpointSlice")
EVENTS_V1 = Resource("events.k8s.io", "v1", "events", "Event")
IP_ADDRESSES = _cluster_scoped("networking.k8s.io", "v1", "ipaddresses", "IPAddress")
LEASES = Resource("coordination.k8s.io", "v1", "leases", "Lease")
PRIORITY_CLASSES = _cluster_scoped("scheduling.k8s.io", "v1", "priorityclasses", "PriorityClass")
SERVICE_CIDRS = _cluster_scoped("networking.k8s.io", "v1", "servicecidrs", "ServiceCIDR")
DEVICE_CLASSES = _cluster_scoped("resource.k8s.io", "v1", "deviceclasses", "DeviceClass")
RESOURCE_CLAIMS = Resource("resource.k8s.io", "v1", "resourceclaims", "ResourceClaim")
RESOURCE_CLAIM_TEMPLATES = Resource("resource.k8s.io", "v1", "resourceclaimtemplates", "ResourceClaimTemplate")
RESOURCE_SLICES = _cluster_scoped("resource.k8s.io", "v1", "resourceslices", "ResourceSlice")
STORAGE_CLASSES = _cluster_scoped("storage.k8s.io", "v1", "storageclasses", "StorageClass")
VOLUME_ATTRIBUTES_CLASSES = _cluster_scoped("storage.k8s.io", "v1", "volumeattributesclasses", "VolumeAttributesClass")

NODE_METRICS = _cluster_scoped("metrics.k8s.io", "v1beta1", "nodes", "NodeMetrics")
POD_METRICS = Resource("metrics.k8s.io", "v1beta1", "pods", "PodMetrics")

INFRASTRUCTURES = _cluster_scoped("config.openshift.io", "v1", "infrastructures", "Infrastructure")
KUBE_DESCHEDULERS = Resource("operator.openshift.io", "v1", "kubedeschedulers", "KubeDescheduler")

IMAGE_DIGEST_MIRROR_SETS = _cluster_scoped("config.openshift.io", "v1", "imagedigestmirrorsets", "ImageDigestMirrorSet")
IMAGE_TAG_MIRROR_SETS = _cluster_scoped("config.openshift.io", "v1", "imagetagmirrorsets", "ImageTagMirrorSet")
INGRESS_CONFIGS = _cluster_scoped("config.openshift.io", "v1", "ingresses", "Ingress")
NETWORK_CONFIGS = _cluster_scoped("config.openshift.io", "v1", "networks", "Network")
OAUTH_CONFIGS = _cluster_scoped("config.openshift.io", "v1", "oauths", "OAuth")
IMAGE_CONTENT_SOURCE_POLICIES = _cluster_scoped(
    "operator.openshift.io", "v1alpha1", "imagecontentsourcepolicies", "ImageContentSourcePolicy"
)
GROUPS = _cluster_scoped("user.openshift.io", "v1", "groups", "Group")
OAUTH_ACCESS_TOKENS = _cluster_scoped("oauth.openshift.io", "v1", "oauthaccesstokens", "OAuthAccessToken")
PROJECTS = _cluster_scoped("project.openshift.io", "v1", "projects", "Project")
SCHEDULER_CONFIGS = _cluster_scoped("config.openshift.io", "v1", "schedulers", "Scheduler")
API_SERVER_CONFIGS = _cluster_scoped("config.openshift.io", "v1", "apiservers", "APIServer")
PROMETHEUS_RULES = Resource("monitoring.coreos.com", "v1", "prometheusrules", "PrometheusRule")
SERVICE_MONITORS = Resource("monitoring.coreos.com", "v1", "servicemonitors", "ServiceMonitor")
ROUTES = Resource("route.openshift.io", "v1", "routes", "Route")
SCCS = _cluster_scoped("security.openshift.io", "v1", "securitycontextconstraints", "SecurityContextConstraints")
USERS = _cluster_scoped("user.openshift.io", "v1", "users", "User")
