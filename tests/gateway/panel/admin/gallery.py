"""Takes a picture of each admin page, empty and full.

python -m tests.gateway.panel.admin.gallery FOLDER [NAME…] [--quick]
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from config.clock import SystemClock
from tests.fakes.site import Site, article
from tests.fakes.slack import FakeSlack
from tests.gateway.panel.admin.filling import PAGES, fill
from tests.gateway.panel.gallery import photograph
from tests.support.gateway import in_process
from tests.support.panel import browsing, chromium_process


async def main(options, home):
    folder = options.folder.resolve()
    async with Site() as site, FakeSlack() as slack, in_process(home, SystemClock(), slack) as gateway:
        site.serve("/tarn", article("The Tarn lighthouse", "Its lamp burned paraffin until 1952."))
        with chromium_process() as address:
            async with browsing(address, gateway) as page:
                await photograph(
                    page, {f"empty-{name}": path for name, path in PAGES.items()}, folder, options
                )
                await photograph(page, await fill(gateway, slack, site), folder, options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--quick", action="store_true", help="English only light, and Arabic only dark")
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(main(parser.parse_args(), Path(home)))
