"""The program of the sample bundle: a webhook that refuses every Widget, and says what it was told to watch."""

import json
import os
import ssl
from http.server import BaseHTTPRequestHandler, HTTPServer

FOLDER = os.environ["FAKECP_ROOT"] + "/tmp/k8s-webhook-server/serving-certs"


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = {"message": f"watching {os.environ['WATCH_NAMESPACE']}"}
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": False, "status": status}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())


if __name__ == "__main__":
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(f"{FOLDER}/tls.crt", f"{FOLDER}/tls.key")
    server = HTTPServer(("127.0.0.1", 19443), Webhook)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()
