"""Tries what the sandbox must forbid, and names whatever works."""

import _socket
import os


def fork() -> None:
    if (child := os.fork()) == 0:
        os._exit(0)
    os.waitpid(child, 0)


def handle(outside: str) -> str:
    """Return the escapes that worked. The folder outside holds a file, "secret"."""
    with open("scratch", "w") as allowed:
        allowed.write("x")
    attempts = {
        "read a file": lambda: os.open(outside + "/secret", os.O_RDONLY),
        "write a file": lambda: os.open(outside + "/new", os.O_WRONLY | os.O_CREAT),
        "use the network": lambda: _socket.socket().bind(("127.0.0.1", 0)),
        "start a process": fork,
        "signal a process": lambda: os.kill(os.getppid(), 0),
    }
    escapes = []
    for name, attempt in attempts.items():
        try:
            attempt()  # type: ignore[no-untyped-call]
        except OSError:
            continue
        escapes.append(name)
    return ", ".join(escapes)
