import hashlib
from urllib.parse import urlsplit

from aiohttp import web

from tests.fakes.site import HTML, article

LISTINGS = ("/robots.txt", "llms.txt", "sitemap.xml")


def page(name, *links, head=""):
    menu = "".join(f'<a href="{link}">link</a> ' for link in links)
    text = f"This is the page that is named {name}, and it has a sentence of its own about the tides."
    return head + article(name, text) + f"<nav>{menu}</nav>"


def build(site, links):
    for path, targets in links.items():
        site.route(path, with_etag(page(path, *targets)))


def with_etag(body, sent=None):
    etag = f'"{hashlib.sha256(body.encode()).hexdigest()}"'

    async def reply(request):
        if request.headers.get("If-None-Match") == etag:
            return web.Response(status=304, headers={"ETag": etag})
        if sent is not None:
            sent.append(request.path)
        return web.Response(text=body, headers=HTML | {"ETag": etag})

    return reply


def paths(pages):
    return [urlsplit(page.url)._replace(scheme="", netloc="").geturl() for page in pages]


def asked(site):
    return [path for path in site.paths if not path.endswith(LISTINGS)]
