from fakecp.registry.handlers.resource.resourceclaims import DeviceClaims

HANDLER = DeviceClaims
