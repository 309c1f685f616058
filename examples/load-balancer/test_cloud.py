import pytest

import fakecp

pytestmark = pytest.mark.fake_cluster(extensions=["cloud:CLOUD"])


def service(protocol):
    spec = {"type": "LoadBalancer", "ports": [{"port": 80, "protocol": protocol}]}
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec}


@pytest.mark.parametrize("attempt", [1, 2])
def test_each_test_gets_the_first_address_after_half_a_minute(fake_cluster, attempt):
    fake_cluster.clock.freeze()
    fake_cluster.apply(service("TCP"))
    fake_cluster.clock.advance(seconds=29)
    assert fake_cluster.get("service/web")["status"]["loadBalancer"] == {}
    fake_cluster.clock.advance(seconds=1)
    assert fake_cluster.get("service/web")["status"]["loadBalancer"]["ingress"][0]["ip"] == "203.0.113.1"


def test_udp_is_refused(fake_cluster):
    with pytest.raises(fakecp.ClusterError, match="this cloud balances TCP only"):
        fake_cluster.apply(service("UDP"))
