from fakecp.openshift.kinds.cluster_resource_quota import STRATEGY

__all__ = ["STRATEGY"]
