"""The controller of dynamic resource allocation. Choosing the devices is the scheduler's part."""

from fakecp.controllers.core import upstream

CONTROLLERS = (
    upstream(
        "resourceclaim-controller",
        "devices.claims:ClaimController",
        account="resource-claim-controller",
        alias="resource-claim-controller",
        component="resource_claim",
    ),
)
