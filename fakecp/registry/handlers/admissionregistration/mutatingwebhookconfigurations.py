from fakecp.registry.service_warnings import NamesServices

HANDLER = NamesServices
