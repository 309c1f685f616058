"""What an OpenShift cluster starts with."""
