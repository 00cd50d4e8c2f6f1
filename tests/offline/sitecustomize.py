"""Refuses every connection and name look-up beyond loopback. Kernels and subprocesses load it at start-up."""

import gc
import ipaddress
import sys


def is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def guard(event, args):
    if event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if not is_local(host):
        raise OSError(f"Tests can reach only loopback, not {host!r}")


sys.addaudithook(guard)

if __name__ == "sitecustomize":  # and not in the benchmarks, which borrow the guard
    gc.set_threshold(50_000)  # collecting less often takes a fifth off the time that imports need
    sys.modules["rfc3987_syntax"] = None  # optional for jsonschema, and a second to import
