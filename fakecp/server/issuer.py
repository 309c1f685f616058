"""What a program outside the cluster needs to verify the token of a service account."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.auth.account_tokens import AccountTokens
from fakecp.server import responses

KEYS_PATH = "/openid/v1/jwks"
CACHING = {"Cache-Control": "public, max-age=3600"}


def routes(accounts: AccountTokens) -> list[Route]:
    async def configuration(request: Request) -> Response:
        response = responses.json(
            {
                "issuer": accounts.issuers[0],
                "jwks_uri": str(request.url.replace(path=KEYS_PATH, query="")),
                "response_types_supported": ["id_token"],
                "subject_types_supported": ["public"],
                "id_token_signing_alg_values_supported": [accounts.signer.algorithm],
            }
        )
        response.headers.update(CACHING)
        return response

    async def keys(request: Request) -> Response:
        response = responses.json({"keys": [accounts.signer.public_jwk]})
        response.headers.update(CACHING | {"Content-Type": "application/jwk-set+json"})
        return response

    return [Route("/.well-known/openid-configuration", configuration), Route(KEYS_PATH, keys)]
