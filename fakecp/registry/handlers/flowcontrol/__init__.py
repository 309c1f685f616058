"""The handlers of flowcontrol.apiserver.k8s.io."""
