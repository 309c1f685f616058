"""The protocols that join a client to a pod, a Service or an aggregated API server. Imported on first use."""
