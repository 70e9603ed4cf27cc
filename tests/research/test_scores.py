from dataclasses import replace

from acquisition.documents import Block
from tests.support.extraction import InProcess


async def test_a_source_that_a_second_pass_would_change_lowers_the_share_of_pages_sanitised(
    desk, monkeypatch
):
    extract = InProcess.extract

    async def leaky(self, content, **options):
        document = await extract(self, content, **options)
        leak = (Block("paragraph", "Un\u200bseen."),) * (options["name"] == "b.md")
        return replace(document, blocks=document.blocks + leak)

    monkeypatch.setattr(InProcess, "extract", leaky)
    scope = desk.files(a="The Oxney\u200b ferry carries 80 passengers.", b="The Oxney ferry carries no cars.")

    run = await desk.ask("What does the Oxney ferry carry?", scope=scope)

    assert run.report.log.scores.pages_sanitised == 0.5
