from fakecp.registry.handlers.openshift.resourceaccessreviews import WhoCan

HANDLER = WhoCan
