"""How a model is served."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.files.models import Model


@dataclass(frozen=True)
class Definition:
    resource: Resource
    versions: Mapping[str, type[Model]]
    """The resource's own version is the stored one. A model with a `status` field gets that subresource."""
    names: Object = field(default_factory=dict)
    """More of the CRD's `spec.names`, such as `shortNames`."""
    each_version: Object = field(default_factory=dict)
    """More of each entry in `spec.versions`, such as `additionalPrinterColumns`."""
