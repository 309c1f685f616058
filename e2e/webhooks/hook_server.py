"""A webhook server on loopback whose answers a test supplies."""

import base64
import http.server
import json
import ssl
import threading

from fakecp.auth.credentials import Credentials

SERVICE_HOST = "hooks.default.svc"


class HookServer(http.server.ThreadingHTTPServer):
    """`answers` maps a path to a function of the review's request; `calls` has each path with its review."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.calls = {}, []
        credentials = Credentials.generate()
        self.bundle = base64.b64encode(credentials.authority.encode()).decode()
        (folder / "tls.pem").write_text(credentials.serving_pem(["127.0.0.1", SERVICE_HOST]))
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "tls.pem")
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def serve(self, name, answer):
        """Returns the clientConfig that leads there."""
        self.answers[f"/{name}"] = answer
        return {"url": f"https://127.0.0.1:{self.server_port}/{name}", "caBundle": self.bundle}

    def seen(self, name):
        return [review["request"] for path, review in self.calls if path == f"/{name}"]

    def handle_error(self, request, client_address):
        """Some tests make the caller hang up."""


class _Handler(http.server.BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        """An answer is the review's response, or a status code with the whole body or with where to go."""
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # The handler's own `path` has lost its leading slashes but one.
        path = self.requestline.split()[1].partition("?")[0]
        self.server.calls.append((path, review))
        answer = self.server.answers[path](review["request"])
        if isinstance(answer, dict):
            response = {"uid": review["request"]["uid"]} | answer
            answer = 200, {"apiVersion": review["apiVersion"], "kind": review["kind"], "response": response}
        code, body = answer
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(code)
        if code in (307, 308):
            self.send_header("Location", body)
        self.send_header("Content-Type", "text/plain" if isinstance(body, str) else "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def allow(request):
    return {"allowed": True}


def deny(request):
    return {"allowed": False, "status": {"message": "no"}}


def patch(*operations):
    return {
        "allowed": True,
        "patchType": "JSONPatch",
        "patch": base64.b64encode(json.dumps(operations).encode()).decode(),
    }


def add(path, value):
    return {"op": "add", "path": path, "value": value}
