from fakecp.kinds.rbac.role_binding import BindingStrategy

STRATEGY = BindingStrategy(namespaced=False)
