"""What OpenShift's API server adds to admission. `fakecp.openshift.plugins` has the order."""
