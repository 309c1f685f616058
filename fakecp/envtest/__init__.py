"""Stand-ins for the two programs that controller-runtime's envtest starts: `etcd` and `kube-apiserver`."""
