"""What passes between the pool and a worker: frames, each led by its length.

A request is a JSON frame and then a frame of bytes. A reply is one JSON frame and never a pickle,
because a worker reads hostile files and must not be able to run code in its parent.
"""

import json
import struct
from typing import BinaryIO

LENGTH = struct.Struct("!Q")


def frame(content: bytes) -> bytes:
    return LENGTH.pack(len(content)) + content


def json_frame(value: object) -> bytes:
    return frame(json.dumps(value, separators=(",", ":")).encode())


def read_frame(stream: BinaryIO) -> bytes:
    header = stream.read(LENGTH.size)
    if len(header) < LENGTH.size:
        raise EOFError
    return stream.read(LENGTH.unpack(header)[0])
