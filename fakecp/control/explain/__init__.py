"""Turn the journal of decisions into a pod's story, and the cluster into what the page shows."""
