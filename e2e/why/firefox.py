"""The little of WebDriver BiDi that one test needs. Playwright drives only its own builds of Firefox."""

import contextlib
import itertools
import json
import os
import subprocess

from websockets.sync.client import connect

OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
WAIT = """(async () => {
  for (const deadline = Date.now() + 60000; Date.now() < deadline; await new Promise((go) => setTimeout(go, 50))) {
    const found = [...document.querySelectorAll(SELECTOR)].find((each) => each.textContent.includes(TEXT));
    if (found) return found.scrollIntoView(), found;
  }
  throw new Error(`nothing at ${SELECTOR} has ${TEXT}: ${document.body.innerText}`);
})()"""


class Tab:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self._send("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def find(self, selector, text):
        """Waits for the first such element that has the text."""
        script = WAIT.replace("SELECTOR", json.dumps(selector)).replace("TEXT", json.dumps(text))
        outcome = self._send("script.evaluate", expression=script, target={"context": self._context}, awaitPromise=True)
        assert outcome["type"] == "success", outcome["exceptionDetails"]["text"]
        return outcome["result"]

    def click(self, selector, text):
        origin = {"type": "element", "element": {"sharedId": self.find(selector, text)["sharedId"]}}
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        mouse = {
            "type": "pointer",
            "id": "mouse",
            "actions": [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *press],
        }
        self._send("input.performActions", context=self._context, actions=[mouse])

    def _send(self, method, **parameters):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": parameters}))
        while (answer := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]


@contextlib.contextmanager
def tab(profile):
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(to)});\n' for name, to in OFFLINE.items())
    )
    command = ["firefox", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0", "about:blank"]
    environment = os.environ | {"HOME": str(profile)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = next(line.split()[-1] for line in run.stderr if line.startswith("WebDriver BiDi listening"))
            with connect(f"{address}/session", open_timeout=120, ping_interval=None) as socket:
                yield Tab(socket)
        finally:
            run.terminate()
