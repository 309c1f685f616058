"""HTTP: routes, negotiation, protobuf, discovery and OpenAPI, on Starlette and uvicorn."""
