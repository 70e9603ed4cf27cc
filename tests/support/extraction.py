from acquisition.extraction.reading import read


class InProcess:
    """The real extraction, without the cost of starting workers."""

    def __init__(self, **limits):
        self.limits = limits

    async def extract(self, content, *, content_type, name):
        return read(content, content_type=content_type, name=name)

    def warm(self):
        pass

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        pass
