from fakecp.registry.handlers.flowcontrol.flowschemas import FlowControl

HANDLER = FlowControl
