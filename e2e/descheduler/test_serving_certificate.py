"""The operand's certificate comes from the service CA, and it does not start without one."""

import base64

import pytest
from cryptography import x509

from e2e import manifests
from e2e.descheduler.operating import NAMESPACE

SECRET = "kube-descheduler-serving-cert"


def test_the_operand_gets_a_certificate_for_its_service(operator):
    operator.configure(profiles=["AffinityAndTaints"])
    issued = x509.load_pem_x509_certificate(base64.b64decode(operator.get(f"secret/{SECRET}")["data"]["tls.crt"]))
    names = issued.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert f"metrics.{NAMESPACE}.svc" in names.get_values_for_type(x509.DNSName)
    assert "Number of evictions/requests" in operator.log()


@pytest.mark.fake_cluster(controllers="*,-service-ca")
def test_without_the_service_ca_it_waits_for_the_secret_and_then_needs_its_files(fake_cluster, operator):
    operator.configure(profiles=["AffinityAndTaints"])
    assert operator.pods()[0]["status"]["phase"] == "Pending"
    waiting = f'MountVolume.SetUp failed for volume "certs-dir" : secret "{SECRET}" not found'
    assert ("FailedMount", waiting) in operator.events
    fake_cluster.apply(manifests.config_map(SECRET) | {"kind": "Secret"}, namespace=NAMESPACE)
    assert "open /certs-dir/tls.crt: no such file or directory" in operator.log()
