"""The controllers that keep quotas, disruption budgets and token secrets up to date."""

from fakecp.api.users import User
from fakecp.controllers.core import upstream
from fakecp.sdk.controller import CONTROLLER_MANAGER, ControllerEntry

CONTROLLERS = (
    upstream("resourcequota-controller", "policy.quota_status:QuotaCounter", alias="resourcequota"),
    upstream(
        "disruption-controller", "policy.disruption:Disruption", alias="disruption", component="controllermanager"
    ),
    ControllerEntry(
        "serviceaccount-token-controller",
        "fakecp.controllers.policy.token_secrets:TokenSecrets",
        User(f"system:{CONTROLLER_MANAGER}"),
        aliases=("serviceaccount-token",),
    ),
)
