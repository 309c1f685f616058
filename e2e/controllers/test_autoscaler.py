import pytest

from e2e import manifests
from e2e.controllers.objects import autoscaler, steering, template, utilization, workload

HPA = "HorizontalPodAutoscaler"


@pytest.fixture
def web(fake_cluster, default):
    """Two pods that have warmed up, and use half of the 100m that they ask for."""
    pod = template("web", containers=[manifests.container(cpu="100m", memory="100Mi")])
    default.create(workload("Deployment", "web", pod, replicas=2))
    fake_cluster.clock.advance(minutes=1)
    return default


def use(namespace, **usage):
    for name in namespace.names("Pod"):
        namespace.patch("Pod", name, {"metadata": {"annotations": steering(**usage)}})


def replicas(namespace):
    return namespace.get("Deployment", "web")["spec"]["replicas"]


def sizes(cluster, namespace, *waits):
    return [cluster.clock.advance(seconds) or replicas(namespace) for seconds in waits]


def test_load_scales_up_and_calm_scales_down_five_minutes_later(fake_cluster, web):
    fake_cluster.kubectl("autoscale", "deployment/web", "--max=4", "--cpu=50%")
    fake_cluster.clock.advance(hours=1)
    assert web.get(HPA, "web")["status"]["currentMetrics"][0]["resource"]["current"]["averageUtilization"] == 50
    use(web, cpu_usage="200m")
    fake_cluster.clock.advance(minutes=30)
    assert replicas(web) == 4
    assert web.conditions(HPA, "web")["ScalingLimited"] == ("True", "TooManyReplicas")
    use(web, cpu_usage="5m")
    assert sizes(fake_cluster, web, 270, 60) == [4, 1]
    assert web.messages("SuccessfulRescale") == [
        "New size: 4; reason: cpu resource utilization (percentage of request) above target",
        "New size: 1; reason: All metrics below target",
    ]


def test_a_tenth_above_the_target_is_tolerated(fake_cluster, web):
    use(web, cpu_usage="54m")
    web.create(autoscaler("web", utilization("cpu", 50)))
    assert sizes(fake_cluster, web, 600) == [2]


def test_the_metric_that_asks_for_most_wins(web):
    target = {"type": "AverageValue", "averageValue": "25Mi"}
    memory = {
        "type": "ContainerResource",
        "containerResource": {"name": "memory", "container": "app", "target": target},
    }
    web.create(autoscaler("web", utilization("cpu", 50), memory))
    assert replicas(web) == 4
    assert web.get(HPA, "web")["status"]["currentMetrics"][1]["containerResource"]["current"] == {
        "averageValue": "50Mi"
    }


def test_a_scaling_policy_spaces_the_steps(fake_cluster, web):
    behavior = {"scaleUp": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 60}]}}
    web.create(autoscaler("web", utilization("memory", 10), behavior=behavior))
    assert sizes(fake_cluster, web, 0, 59, 2, 60) == [3, 3, 4, 5]
    assert web.conditions(HPA, "web")["ScalingLimited"] == ("True", "ScaleUpLimit")


def test_scaling_down_can_be_disabled(fake_cluster, web):
    web.create(autoscaler("web", utilization("cpu", 100), behavior={"scaleDown": {"selectPolicy": "Disabled"}}))
    assert sizes(fake_cluster, web, 3600) == [2]


def test_an_autoscaler_waits_for_its_target_and_then_enforces_its_minimum(fake_cluster, default):
    default.create(autoscaler("web", minReplicas=3))
    assert default.conditions(HPA, "web") == {"AbleToScale": ("False", "FailedGetScale")}
    default.create(workload("Deployment", "web"))
    assert sizes(fake_cluster, default, 15, 60) == [3, 3]
    assert default.conditions(HPA, "web")["ScalingActive"] == ("False", "FailedGetResourceMetric")
    assert "missing request for cpu in container app" in default.messages("FailedGetResourceMetric")[-1]


def test_a_target_that_was_scaled_to_zero_is_left_alone(fake_cluster, web):
    web.create(autoscaler("web"))
    web.patch("Deployment", "web", {"spec": {"replicas": 0}})
    assert sizes(fake_cluster, web, 60) == [0]
    assert web.conditions(HPA, "web")["ScalingActive"] == ("False", "ScalingDisabled")


def test_external_metrics_are_refused_by_name(web):
    source = {"metric": {"name": "queue"}, "target": {"type": "Value", "value": "1"}}
    web.create(autoscaler("web", {"type": "External", "external": source}))
    assert "does not serve external.metrics.k8s.io" in web.messages("FailedGetExternalMetric")[0]
