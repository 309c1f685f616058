"""The kinds of flowcontrol.apiserver.k8s.io. They are stored and checked, and throttle nothing."""
