"""Replay the recorded answers of the real kube-apiserver. tests/conformance/README.md has the format."""

from pathlib import Path

import pytest
import yaml

import fakecp
from fakecp.schema import releases
from tools import conformance

FOLDER = Path(__file__).with_name("conformance")


def known(name):
    reason = conformance.why_not_copied(name)
    return [pytest.mark.xfail(reason=reason, strict=True)] if reason else []


def scenarios(folder, release=releases.DEFAULT):
    """Of another release than the default one, only those in which it answers otherwise."""
    for file in sorted(folder.glob("*.yaml")):
        topic = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        answers, usual = conformance.read_answers(file, release), conformance.read_answers(file)
        for scenario in topic["scenarios"]:
            name = scenario["name"]
            alike = [conformance.comparable(answer, release) for answer in usual[name]]
            if release is not releases.DEFAULT and answers.get(name, alike) == alike:
                continue
            yield pytest.param(topic.get("vars", {}), scenario, answers[name], id=f"{file.stem}/{name}")


@pytest.fixture(scope="module")
def bare_cluster():
    like_the_reference = ["--disable-admission-plugins=ServiceAccount"]
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", arguments=like_the_reference) as cluster:
        yield cluster


@pytest.mark.parametrize(("variables", "scenario", "expected"), list(scenarios(FOLDER)))
def test_answers_as_the_real_server(bare_cluster, variables, scenario, expected):
    bare_cluster.reset()
    _, report = conformance.Play(conformance.Server(bare_cluster.kubeconfig), variables, scenario).run(expected)
    assert not report, report


@pytest.fixture(scope="module")
def other_cluster(request):
    options = ["--disable-admission-plugins=ServiceAccount", f"--kubernetes-version={request.param}"]
    with fakecp.Cluster(preset="kubernetes", nodes=0, controllers="none", arguments=options) as cluster:
        yield cluster


@pytest.mark.parametrize(
    ("other_cluster", "variables", "scenario", "expected"),
    [
        pytest.param(minor, *each.values, id=f"{minor}/{each.id}", marks=known(f"{minor}/{each.id}"))
        for minor, release in releases.RELEASES.items()
        if release is not releases.DEFAULT
        for each in scenarios(FOLDER, release)
    ],
    indirect=["other_cluster"],
    scope="module",
)
def test_answers_as_the_real_server_of_another_release(other_cluster, variables, scenario, expected):
    other_cluster.reset()
    server = conformance.Server(other_cluster.kubeconfig)
    _, report = conformance.Play(server, variables, scenario, server.release()).run(expected)
    assert not report, report


@pytest.mark.fake_cluster(preset="kubernetes", nodes=0)
@pytest.mark.parametrize(("variables", "scenario", "expected"), list(scenarios(FOLDER / "with-controllers")))
def test_answers_as_the_real_server_with_its_controllers(fake_cluster, variables, scenario, expected):
    _, report = conformance.Play(conformance.Server(fake_cluster.kubeconfig), variables, scenario).run(expected)
    assert not report, report
