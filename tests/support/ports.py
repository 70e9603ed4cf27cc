import random
import socket
from contextlib import suppress

# Below the ports that the system hands out, one of which could be taken while a gateway restarts.
_PORTS = range(15_000, 30_000)


def free_port():
    while True:
        with socket.socket() as listener, suppress(OSError):
            listener.bind(("127.0.0.1", random.SystemRandom().choice(_PORTS)))
            return listener.getsockname()[1]
