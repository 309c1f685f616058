"""A server on loopback that tells what it was asked. As a program, it takes its port and, for TLS, a PEM file."""

import base64
import hashlib
import http.server
import json
import random
import ssl
import sys
import threading

LARGE = random.Random(1).randbytes(3 * 2**20)


def serving(pem):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    return context


class Backend(http.server.ThreadingHTTPServer):
    """`pages` maps a path to its status code, headers and body. Any other path is answered with the request."""

    def __init__(self, port=0, tls=None):
        super().__init__(("127.0.0.1", port), _Handler)
        self.pages, self.seen = {"/large": (200, {}, LARGE)}, []
        self.hung_up = threading.Event()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def serve_json(self, path, document):
        self.pages[path] = 200, {"Content-Type": "application/json"}, json.dumps(document).encode()

    def handle_error(self, request, client_address):
        """Some callers hang up."""


class _Handler(http.server.BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): self.headers.get_all(name) for name in self.headers}
        asked = {"method": self.command, "target": self.path, "headers": headers, "body": body.decode()}
        certificate = getattr(self.connection, "getpeercert", lambda: None)()
        self.server.seen.append(asked | {"client": certificate and certificate["subject"][-1][0][1]})
        echo = 200, {"Content-Type": "application/json"}, json.dumps(asked).encode()
        code, headers, payload = self.server.pages.get(self.path.partition("?")[0], echo)
        if self.headers["Upgrade"] == "websocket" and code == 200:
            self.greet_over_web_socket()
            return
        self.send_response(code)
        if self.path.endswith("?watch=true"):
            self.end_headers()
            self.wfile.write(b"first\n")
            self.rfile.read(1)
            self.server.hung_up.set()
            return
        for name, value in (headers | {"Content-Length": str(len(payload))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = answer

    def greet_over_web_socket(self):
        key = self.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        proof = base64.b64encode(hashlib.sha1(key.encode()).digest())
        head = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        self.wfile.write(head + b"Sec-WebSocket-Accept: %b\r\n\r\n\x81\x05hello" % proof)
        self.rfile.read(2)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    Backend(int(sys.argv[1]), *map(serving, sys.argv[2:])).serve_forever()
