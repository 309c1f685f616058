from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import StatusRules


class StatusOnlyRules(StatusRules):
    """For kinds whose status route leaves the metadata alone too."""

    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        kept = ("labels", "annotations", "finalizers", "ownerReferences", "deletionTimestamp")
        meta.carry_over(old["metadata"], new["metadata"], *kept)
