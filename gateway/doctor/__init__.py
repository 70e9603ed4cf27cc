"""What works in this installation, and how to mend the rest."""

from collections.abc import Sequence

from config.phrases import Phrase
from gateway.app import App


async def examine_for_chat(app: App) -> Sequence[Phrase]:
    return [finding.detail for finding in await app.web.searcher.diagnose(live=False)]
