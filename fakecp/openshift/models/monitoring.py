"""The kinds through which operators ask to be monitored. They are stored, and nothing acts on them."""

from fakecp.api.resources import PROMETHEUS_RULES, SERVICE_MONITORS
from fakecp.files.models import Model
from fakecp.openshift.models.definition import Definition


class Monitoring(Model):
    spec: Model


DEFINITIONS = [
    Definition(resource, {"v1": Monitoring}, {"shortNames": [short_name], "categories": ["prometheus-operator"]})
    for resource, short_name in ((SERVICE_MONITORS, "smon"), (PROMETHEUS_RULES, "promrule"))
]
