"""Serves on the port in its first argument: its host name, and 500 for any path that is a file in its mount /broken."""

import http.server
import os
import socket
import sys
from pathlib import Path


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(500 if Path(f"{os.environ['FAKECP_ROOT']}/broken{self.path}").is_file() else 200)
        self.end_headers()
        self.wfile.write(socket.gethostname().encode())


http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
