"""What lies behind a pod or a Service: the local ports that stand for it, and who answers its commands."""
