"""The operator as the program of a Deployment's pod, under the rights that came with that Deployment."""

import pytest

from e2e import manifests
from e2e.descheduler.operating import CONFIG, NAMESPACE, UPSTREAM
from fakecp.controllers.descheduler_operator import ACCOUNT, rbac

OPERATOR = "name=descheduler-operator"
DEPLOY = UPSTREAM / "operator/deploy"


def own_installation():
    """Like upstream's folder, with the built-in operator's rules under other names."""

    def renamed(value):
        if isinstance(value, dict | list):
            return {k: renamed(v) for k, v in value.items()} if isinstance(value, dict) else list(map(renamed, value))
        return "descheduler-operator" if value == ACCOUNT else value

    env = {"RELATED_IMAGE_OPERAND_IMAGE": "openshift/origin-descheduler:latest", "OPERAND_VERSION": "5.1.0"}
    container = manifests.container() | {"command": ["cluster-kube-descheduler-operator"], "args": ["operator"]}
    container["env"] = [{"name": name, "value": value} for name, value in env.items()]
    deployment = manifests.deployment(
        "descheduler-operator", serviceAccountName="descheduler-operator", containers=[container]
    )
    deployment["spec"]["template"]["metadata"]["labels"]["name"] = "descheduler-operator"
    config = manifests.kube_descheduler(profiles=["AffinityAndTaints"], mode="Predictive")
    return [*renamed(list(rbac.installation())), deployment, config]


@pytest.fixture(params=["own", *(["upstream's"] if DEPLOY.exists() else [])])
def deployed(request, fake_cluster, operator):
    # Without its rights the built-in operator can have no part in what follows.
    for binding in ("clusterrolebinding", "rolebinding"):
        fake_cluster.delete(f"{binding}/{ACCOUNT}", namespace=NAMESPACE)
    fake_cluster.apply(own_installation() if request.param == "own" else DEPLOY, namespace=NAMESPACE)
    operator.crowd("worker-0", manifests.deployment("web", 2))
    operator.taint("worker-0")
    return operator


def test_the_deployed_operator_predicts_and_then_evicts(deployed):
    assert "Created Deployment.apps/descheduler" in deployed.log(OPERATOR)
    deployed.next_cycle()
    assert (len(deployed.evicted), deployed.placement()) == (2, {"worker-0": 2})
    deployed.change(mode="Automatic")
    assert (deployed.problem, deployed.placement()) == (None, {"worker-1": 1, "worker-2": 1})


def test_its_environment_gives_the_operands_image_and_version(fake_cluster, deployed):
    assert (deployed.get(CONFIG)["status"]["version"], "Descheduler version 5.1.0" in deployed.log()) == ("5.1.0", True)
    change = {"op": "add", "path": "/spec/template/spec/containers/0/env"}
    change["value"] = [{"name": "RELATED_IMAGE_OPERAND_IMAGE", "value": "qa/descheduler:dev"}]
    path = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/descheduler-operator"
    fake_cluster.request("PATCH", path, [change], content_type="application/json-patch+json")
    fake_cluster.settle()
    assert deployed.container["image"] == "qa/descheduler:dev"


def test_it_stops_working_when_a_rule_is_taken_away(deployed):
    role = "role/descheduler-operator"
    rules = deployed.get(role)["rules"]
    deployed.patch(role, {"rules": [rule for rule in rules if "deployments" not in rule["resources"]]})
    deployed.change(mode="Automatic")
    deployed.next_cycle()
    assert deployed.placement() == {"worker-0": 2}
    assert 'resource "deployments" in API group "apps"' in deployed.problem
    assert "is forbidden" in deployed.log(OPERATOR)
    deployed.patch(role, {"rules": rules})
    assert (deployed.problem, deployed.placement()["worker-0"]) == (None, 0)


def test_the_built_in_operator_stands_back_while_that_deployment_exists(fake_cluster, operator):
    *_, deployment, config = own_installation()
    deployment["spec"]["replicas"] = 0
    fake_cluster.apply(deployment, namespace=NAMESPACE)
    fake_cluster.apply(config)
    assert operator.pods() == []
    fake_cluster.delete("deployment/descheduler-operator", namespace=NAMESPACE)
    assert len(operator.pods()) == 1


def test_an_account_without_rights_may_read_the_authentication_config_as_the_real_operator_does(fake_cluster):
    asked = {"verb": "get", "resource": "configmaps", "namespace": "kube-system"}

    def may_read(name):
        spec = {"user": "someone", "groups": ["system:authenticated"], "resourceAttributes": asked | {"name": name}}
        answer = fake_cluster.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})
        return answer["status"]["allowed"]

    assert (may_read("extension-apiserver-authentication"), may_read("other")) == (True, False)
