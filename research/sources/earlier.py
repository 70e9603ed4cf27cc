"""The sources of the run that this one follows, as they were when it read them."""

from dataclasses import dataclass, replace

from config.ids import RunId
from config.phrases import say
from research.report import Report
from research.sources.kept import KeptSources
from research.sources.port import Opening, Read

_MOST_INHERITED = 48  # or a long chain of follow-ups would carry more with every link


@dataclass
class EarlierRun:
    run_id: RunId
    report: Report
    kept: KeptSources
    is_follow_up: bool
    name = "earlier"
    is_outside = False

    async def open(self) -> Opening:
        cited = [source.url for source in self.report.sources]
        read = [reading.url for reading in self.report.log.readings if reading.ok]
        urls = tuple(dict.fromkeys([*cited, *read]))[:_MOST_INHERITED]
        return Opening(urls, spends_budget=not self.is_follow_up)

    async def search(self, query: str, limit: int) -> None:
        return None

    async def read(self, url: str) -> Read:
        reading = next(each for each in self.report.log.readings if each.ok and each.url == url)
        if document := await self.kept.load(reading, of=self.run_id):
            return Read(replace(reading, waited_seconds=0), document)
        return Read(replace(reading, code="no_text", detail=say("research.file_gone")))
