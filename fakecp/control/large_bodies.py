from starlette.requests import Request

from fakecp.api.errors import RequestEntityTooLarge


async def read(request: Request, limit: int, what: str) -> bytes:
    """For the few routes that take more than an object's worth."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise RequestEntityTooLarge(f"{what} may have {limit} bytes at most")
    return bytes(body)
