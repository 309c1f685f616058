"""Runs first in a private network, as `socket_maker.py DESCRIPTOR API_PORT COMMAND...`, and then becomes the command.

It leaves a process behind that answers each byte on the descriptor with a new socket of that network.
"""

import os
import signal
import socket
import sys


def serve(channel: socket.socket, listener: socket.socket) -> None:
    # The command needs its network while it shuts down.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.closerange(0, 3)
    with listener:
        socket.send_fds(channel, [b"."], [listener.fileno()])
    while channel.recv(1):
        with socket.socket() as fresh:
            socket.send_fds(channel, [b"."], [fresh.fileno()])


def main(descriptor: str, port: str, *command: str) -> None:
    with socket.socket(fileno=int(descriptor)) as channel, socket.create_server(("127.0.0.1", int(port))) as listener:
        if os.fork() == 0:
            try:
                serve(channel, listener)
            finally:
                os._exit(0)
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
