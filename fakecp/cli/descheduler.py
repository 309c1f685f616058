import argparse
import contextlib
import functools
import http.server
import os
import socket
import ssl
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import uvloop

from fakecp.api.errors import UsageError
from fakecp.auth.credentials import Credentials
from fakecp.cli import signals
from fakecp.controllers.descheduler import flags, metrics, operand, policy
from fakecp.controllers.runtime import hosting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_to(parser)
    # Upstream's default, 0, would not say what was evicted.
    parser.set_defaults(verbosity=1)


def run(arguments: argparse.Namespace) -> int:
    if arguments.subcommand:
        print(operand.version_line(os.environ))
        return 0
    if not arguments.kubeconfig:
        raise UsageError("--kubeconfig is required: the descheduler evicts pods, so it never guesses the cluster")
    read = functools.cache(_read)
    operand.load_policy(arguments, read)
    return uvloop.run(_deschedule(arguments, read))


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(policy.MAX_BYTES + 1)


async def _deschedule(options: argparse.Namespace, read: Callable[[str], bytes]) -> int:
    stop, codes = signals.stop_signal(), []

    def end(code: int) -> None:
        codes.append(code)
        stop.set()

    write = functools.partial(print, file=sys.stderr, flush=True)
    host = operand.Host(f"{socket.gethostname()}_{uuid.uuid4()}", os.environ, read, write, end)
    with hosting.manager_for(Path(options.kubeconfig), watching=bool(options.descheduling_interval)) as manager:
        worker = manager.host("descheduler", lambda context: operand.Operand(context, options, host), manager.client)
        assert isinstance(worker.controller, operand.Operand)
        with _serving(options, worker.controller.metrics) if options.secure_port else contextlib.nullcontext():
            await stop.wait()
    return codes[0] if codes else 0


@contextlib.contextmanager
def _serving(options: argparse.Namespace, collected: metrics.Metrics) -> Iterator[None]:
    pages = {"/healthz": lambda: b"ok"} | ({} if options.disable_metrics else {"/metrics": collected.text})

    class Pages(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in pages:
                self.send_error(404)
                return
            body = pages[self.path]()
            self.send_response(200)
            self.send_header("Content-Type", metrics.CONTENT_TYPE)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    try:
        tls = _tls(options)
        server = http.server.ThreadingHTTPServer((options.bind_address, options.secure_port), Pages)
    except OSError as error:
        raise UsageError(f"cannot serve on {options.bind_address}:{options.secure_port}: {error}") from None
    with server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _tls(options: argparse.Namespace) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile("w") as own:
        own.write(Credentials.generate().serving_pem([options.bind_address, "localhost"]))
        own.flush()
        context.load_cert_chain(options.tls_cert_file or own.name, options.tls_private_key_file)
    return context
