from itertools import count

from adapters.outbound import Target
from tests.adapters.rig import words

_keys = count()


async def send(adapter, text, address, *, thread=None, key=None, buttons=()):
    [part] = adapter.render(words(text, *buttons))
    return await adapter.send(part, Target(address, thread), key or f"key-{next(_keys)}")
