"""arXiv's query API on loopback."""

from html import escape

from aiohttp import web

from tests.fakes.site import Site


def feed(*entries):
    namespaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><feed {namespaces}><id>a feed</id>{"".join(entries)}</feed>'
    )


def error(words):
    return f"<entry><id>http://arxiv.org/api/errors#bad</id><summary>{words}</summary></entry>"


def paper(title, abstract="", *, url="http://arxiv.org/abs/2601.00001v2", authors=("A. Moon", "Ö. Sun")):
    names = "".join(f"<author><name>{escape(name)}</name></author>" for name in authors)
    return (
        f"<entry><id>{url}</id><title>{escape(title)}</title><summary>{escape(abstract)}</summary>"
        f"<published>2026-01-02T00:00:00Z</published>{names}<arxiv:doi>10.5555/tides</arxiv:doi>"
        '<arxiv:primary_category term="physics.ao-ph"/></entry>'
    )


class Arxiv(Site):
    """Set `entries` to a list of `paper(...)`, or to one `error(...)`."""

    path = "/api/query"

    def __init__(self, entries=(), **options):
        super().__init__(**options)
        self.entries = list(entries)
        self.queries = []
        self.route(self.path, self._search)

    async def _search(self, request):
        self.queries.append(request.query["search_query"])
        return web.Response(text=feed(*self.entries), content_type="application/atom+xml")
