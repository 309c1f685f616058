from fakecp.openshift.handlers.resourceaccessreviews import WhoCan

HANDLER = WhoCan
