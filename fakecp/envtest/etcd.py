"""In the place of etcd. It is healthy, and tells the API server in which folder to keep the data file.

So the objects last as long as they would in etcd. It runs as a script, and imports next to nothing, because envtest
waits for it at each start.
"""

import contextlib
import os
import signal
import socket
import sys

FOLDER_PATH = b"/fakecp/folder"


def main(arguments: list[str]) -> None:
    flags = dict(argument.lstrip("-").partition("=")[::2] for argument in arguments)
    scheme, _, address = flags.get("listen-client-urls", "").partition("://")
    host, _, port = address.rstrip("/").rpartition(":")
    if scheme != "http" or not port.isdigit() or "," in host or "data-dir" not in flags:
        sys.exit("fakecp: etcd's stand-in needs --data-dir=FOLDER and one --listen-client-urls=http://HOST:PORT")
    folder = os.path.abspath(flags["data-dir"])
    answers = {b"/health": b'{"health":"true","reason":""}', FOLDER_PATH: os.fsencode(folder)}
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host.strip("[]").encode(), int(port)), family=family)
    except (OSError, OverflowError) as error:
        sys.exit(f"fakecp: etcd's stand-in cannot start: {error}")
    while True:
        with listening.accept()[0] as connection, contextlib.suppress(OSError):
            connection.settimeout(1)
            answer = answers.get(b"".join(connection.recv(65536).split(b" ")[1:2]))
            connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + answer if answer else b"HTTP/1.0 404 Not Found\r\n\r\n")


if __name__ == "__main__":
    main(sys.argv[1:])
