from fakecp.registry.handlers.rbac import granting

HANDLER = granting.Bindings
