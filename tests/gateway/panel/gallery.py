"""Serves a filled panel, or takes a picture of each of its pages.

    python -m tests.gateway.panel.gallery                   print a link to it, and serve until interrupted
    python -m tests.gateway.panel.gallery FOLDER [NAME…]    every page, or those whose names begin so

Each page is taken in eight looks, which are also set side by side in FOLDER/NAME.png.
"""

import argparse
import asyncio
import logging
import tempfile
from itertools import product
from pathlib import Path

import structlog

from config.clock import SystemClock
from tests.gateway.panel.filling import coast
from tests.support.panel import DESKTOP, PHONE, browsing, chromium_process, link_for
from tests.support.shared_data import sqlite_doc

LOOKS = [*product(("desktop", "phone"), ("en", "ar"), ("light", "dark"))]
QUESTION = "When does SQLite checkpoint its write-ahead log automatically?"


async def in_the_menu(page):
    await page.goto("/panel/")
    paths = await page.eval_on_selector_all("#menu li a", "links => links.map(link => link.pathname)")
    return {path.strip("/").partition("/")[2].replace("/", "-") or "ask": path for path in paths}


async def scenes_of(page, filled):
    """The path of each page by name. The end of a name may tell `stage` what to open there."""
    runs = filled.runs
    await page.goto(f"{runs['written']}/share")
    shared = await page.input_value("#link")
    return {
        "ask": "/panel/",
        "ask-swarm-unfolded": "/panel/?kind=swarm",
        "ask-crawl": "/panel/?kind=crawl",
        "runs": "/panel/runs",
        "runs-archive": "/panel/runs?archived=yes",
        "runs-no-match": "/panel/runs?q=zebra",
        **{f"run-{name}": path for name, path in runs.items()},
        **{f"run-{name}-footnote": runs[name] for name in ("manual", "arabic") if name in runs},
        "run-plan-unfolded": runs["plan"],
        "log": f"{runs['written']}/log",
        "source": f"{runs['written']}/footnotes/1",
        "share": f"{runs['written']}/share",
        "shared": shared,
        "not-found": "/panel/runs/r_0",
        "entrance-link": await link_for(filled.gateway),
    }


async def stage(page, name, path):
    await page.goto(path)
    if name.endswith("-unfolded"):
        await page.click(".fold summary")
        await page.evaluate("scrollTo(0, 0)")
    if name.endswith("-footnote"):
        await page.click(".marker")
        await page.wait_for_selector("#pane mark")


async def wear(page, device, language, theme):
    await page.context.add_cookies(
        [{"name": "footnotes_language", "value": language, "url": page.url[: page.url.index("/panel")]}]
    )
    await page.set_viewport_size(DESKTOP if device == "desktop" else PHONE)
    await page.emulate_media(color_scheme=theme)


async def is_too_wide(page):
    return await page.evaluate("document.documentElement.scrollWidth > innerWidth")


async def photograph(page, scenes, folder, options):
    for name, path in scenes.items():
        if options.names and not name.startswith(tuple(options.names)):
            continue
        looks = [look for look in LOOKS if not options.quick or look[1:] in (("en", "light"), ("ar", "dark"))]
        for device, language, theme in looks:
            await wear(page, device, language, theme)
            await stage(page, name, path)
            file = folder / "each" / f"{name}.{device}.{language}.{theme}.png"
            await page.screenshot(path=file, full_page=not name.endswith("-footnote"))
            if await is_too_wide(page):
                print(f"{file.stem} is wider than the screen")  # noqa: T201
        await contact_sheet(page, folder, name, looks)


async def contact_sheet(page, folder, name, looks):
    pictures = (
        f'<img src="{name}.{".".join(look)}.png" style="width: {700 if look[0] == "desktop" else 270}px">'
        for look in looks
    )
    style = "margin: 8px; background: grey; display: flex; flex-wrap: wrap; gap: 8px; align-items: start"
    (file := folder / "each" / f"{name}.html").write_text(f'<body style="{style}">{"".join(pictures)}')
    sheet = await page.context.new_page()
    await sheet.set_viewport_size({"width": 1980, "height": 300})
    await sheet.goto(file.as_uri())
    await sheet.screenshot(path=folder / f"{name}.png", full_page=True)
    await sheet.close()


async def fill(filled):
    await filled.fill()
    filled.runs["manual"] = await filled.run(question=QUESTION)


async def main(options, home):
    async with coast(home, SystemClock(), manual=sqlite_doc()) as filled:
        if not options.folder:
            await fill(filled)
            print(filled.gateway.url + await link_for(filled.gateway), flush=True)  # noqa: T201
            await asyncio.Event().wait()
        folder = options.folder.resolve()
        with chromium_process() as address:
            async with browsing(address, filled.gateway) as page:
                empty = {f"empty-{name}": path for name, path in (await in_the_menu(page)).items()}
                await photograph(page, empty, folder, options)
                await fill(filled)
                scenes = await in_the_menu(page) | await scenes_of(page, filled)
                await photograph(page, scenes, folder, options)
                await page.context.clear_cookies()
                await photograph(page, {"entrance": "/panel/sign-in"}, folder, options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--quick", action="store_true", help="English only light, and Arabic only dark")
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING),
        processors=[structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)],
    )
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(main(parser.parse_args(), Path(home)))
