"""Replay the recorded answers of the real kube-apiserver. tests/conformance/README.md has the format."""

import json
from pathlib import Path

import pytest
import yaml

import fakecp
from tools import conformance

FOLDER = Path(__file__).with_name("conformance")


def scenarios(folder):
    for file in sorted(folder.glob("*.yaml")):
        topic = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        answers = json.loads(file.with_suffix(".expected.json").read_bytes())
        for scenario in topic["scenarios"]:
            name = scenario["name"]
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


@pytest.mark.fake_cluster(preset="kubernetes", nodes=0)
@pytest.mark.parametrize(("variables", "scenario", "expected"), list(scenarios(FOLDER / "with-controllers")))
def test_answers_as_the_real_server_with_its_controllers(fake_cluster, variables, scenario, expected):
    _, report = conformance.Play(conformance.Server(fake_cluster.kubeconfig), variables, scenario).run(expected)
    assert not report, report
