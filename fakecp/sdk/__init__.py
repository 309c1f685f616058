"""What an extension is written against. docs/extensions.md is the guide.

The names in `__all__` are public and stable. The modules below this package are internal.
"""

from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.clock import Clock
from fakecp.sdk.controller import Context, Controller, Program, Requeue, Watch, its_controller, itself
from fakecp.sdk.extension import Extension
from fakecp.sdk.plugin import Plugin
from fakecp.sdk.process import Process
from fakecp.sdk.protocols import Client

__all__ = [
    "AdmissionRequest",
    "Client",
    "Clock",
    "Context",
    "Controller",
    "Extension",
    "Object",
    "ObjectKey",
    "Operation",
    "Plugin",
    "Process",
    "Program",
    "Requeue",
    "Resource",
    "Rule",
    "StatusError",
    "Watch",
    "its_controller",
    "itself",
]
