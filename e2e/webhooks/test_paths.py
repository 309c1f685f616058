"""Where a call ends up."""

import pytest

from e2e.webhooks.hook_server import deny


@pytest.mark.parametrize("path", ["//judge", "/a/../judge", "/./judge"])
def test_the_path_is_cleaned(api, path):
    hook = api.hook("judge", deny)
    hook["clientConfig"]["url"] = hook["clientConfig"]["url"].removesuffix("/judge") + path
    api.install("Validating", hook)
    assert api.create_map()["body"]["message"] == 'admission webhook "judge.example.com" denied the request: no'


@pytest.mark.parametrize("code", [307, 308])
def test_a_redirect_is_followed(api, hooks, code):
    hooks.serve("moved", deny)
    api.install("Validating", api.hook("judge", lambda _: (code, "/moved")))
    assert api.create_map()["body"]["message"] == 'admission webhook "judge.example.com" denied the request: no'


def test_redirects_end(api, hooks):
    api.install("Validating", api.hook("judge", lambda _: (307, "/judge")))
    assert api.create_map()["body"]["message"].endswith("stopped after 10 redirects")
    assert len(hooks.seen("judge")) == 10
