"""Benchmarks beside the real kube-apiserver: `make bench`."""
