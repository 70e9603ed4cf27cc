"""Jobs that behave and misbehave, for real workers to run."""

import os
import sys
import time
from pathlib import Path


def echo(content, **arguments):
    print("noise from a library")  # noqa: T201
    return {"text": content.decode(), "pid": os.getpid(), **arguments}


def environment(content):
    return dict(os.environ)


def modules(content):
    return list(sys.modules)


def hang(content):
    Path(content.decode()).write_text(str(os.getpid()))
    time.sleep(600)


def crash(content):
    os._exit(1)


def fail(content):
    raise ValueError("a fault in the job")


def hoard(content):
    return len(bytearray(512 * 1024 * 1024))
