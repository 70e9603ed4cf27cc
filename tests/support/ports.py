import random
import socket
from contextlib import suppress

# Below the ports that the system hands out, one of which could be taken while a gateway restarts.
_PORTS = range(15_000, 30_000)
_used = set()


def free_port():
    while True:
        with socket.socket() as listener, suppress(OSError):
            listener.bind(("127.0.0.1", random.SystemRandom().choice(_PORTS)))
            return listener.getsockname()[1]


def on_a_new_port(host):
    """A listening socket. On a used port, a site would inherit the pauses and pages of the one before."""
    while True:
        listener = socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        if (port := listener.getsockname()[1]) not in _used:
            _used.add(port)
            return listener
        listener.close()
