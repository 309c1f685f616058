"""The HorizontalPodAutoscaler's controller."""

from fakecp.controllers.core import upstream

CONTROLLERS = (
    upstream(
        "horizontal-pod-autoscaler-controller",
        "autoscaling.autoscaler:Autoscaler",
        account="horizontal-pod-autoscaler",
        alias="horizontalpodautoscaling",
        component="horizontal-pod-autoscaler",
    ),
)
