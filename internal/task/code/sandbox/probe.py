"""Prints where this Python really is, and the files that it needs."""

import json
import os
import sys

# The standard library's modules that bring shared libraries with them.
LINKED = "_bz2 _ctypes _decimal _hashlib _lzma _sqlite3 _ssl _uuid binascii math pyexpat zlib"


def libraries() -> set[str]:
    for module in LINKED.split():
        try:
            __import__(module)
        except ImportError:
            continue
    try:
        with open("/proc/self/maps") as maps:
            paths = {line[line.index("/") : -1] for line in maps if "/" in line}
    except OSError:
        return set()
    return {path for path in paths if ".so" in os.path.basename(path)}


def zones() -> list[str]:
    try:
        from zoneinfo import TZPATH
    except ImportError:  # the version says that this Python is too old
        return []
    return [os.path.realpath(path) for path in TZPATH if os.path.exists(path + "/UTC")]


found = {
    "version": sys.version_info[:2],
    "executable": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "prefix": os.path.realpath(sys.base_prefix),
    "files": sorted({os.path.realpath(path) for path in sys.path} | libraries()),
    "zones": zones(),
}
print(json.dumps(found))
