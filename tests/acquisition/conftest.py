import socket
from contextlib import ExitStack

import pytest


@pytest.fixture
def unheard():
    """Gives the URL of a port that this test holds and does not listen on."""
    with ExitStack() as stack:

        def hold(host="127.0.0.1", port=0):
            held = stack.enter_context(socket.socket())
            held.bind((host, port))
            return f"http://{host}:{held.getsockname()[1]}"

        yield hold
