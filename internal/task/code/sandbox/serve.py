"""Answers each line of standard input with handle(line), from the script in argv[3].

argv[1] is the CPU time for one line, in seconds, and argv[2] a thread's stack, in bytes.
"""

import _signal  # type: ignore[import-not-found]  # "signal" takes milliseconds to import
import _thread
import os
import sys


def serve(cpu: float, stack: int, script: str) -> None:
    scope: dict[str, object] = {"__name__": "script"}
    exec(compile(script, "<script>", "exec"), scope)  # noqa: S102
    handle = scope["handle"]
    assert callable(handle)

    # The standard streams now lead nowhere, so no print can pass for a reply.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    os.environ.clear()
    del sys.argv[1:]
    _thread.stack_size(stack)

    reply = "ready"
    while True:
        replies.write(reply.encode("utf-8", "replace") + b"\n")
        replies.flush()
        if not (request := requests.readline()):
            return
        if hasattr(_signal, "setitimer"):
            # SIGPROF has no handler, so it ends the process whatever that is doing.
            _signal.setitimer(_signal.ITIMER_PROF, cpu)
        reply = handle(request[:-1].decode())


serve(float(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
