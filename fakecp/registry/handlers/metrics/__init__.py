"""metrics.k8s.io: what metrics-server would have scraped from the kubelets just now."""
