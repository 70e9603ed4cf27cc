import asyncio
import struct
import zlib

import pytest

from research.exports.html import to_html
from research.report import Report
from research.reporting.merging import Merger
from research.sources.kept import KeptSources
from research.spec import Attached, ResearchSpec, Scope
from research.stages.checking import check
from research.writing.draft import Draft
from tests.acquisition.extraction.samples import pdf
from tests.fakes.arxiv import paper
from tests.fakes.models import Reply
from tests.research.with_models.rig import TALL, TOWER, drafting, markdown_of
from tests.support.runs import journal_of_new_run

PNG = b"\x89PNG\r\n\x1a\n" + bytes(40)


@pytest.mark.parametrize("options", [{}, {"models": None}])
async def test_a_paper_has_an_abstract_related_work_and_bibtex_from_the_record(studio, options):
    url = studio.desk.site.url("abs/2601.00001v2")
    studio.desk.site.serve("/abs/2601.00001v2", f"<title>Towers & 100% {{light}}</title><body><p>{TALL}</p>")
    studio.desk.arxiv.entries = [paper("The Harwick lighthouse", url=url)]
    studio.script(
        draft=drafting(f"{TALL}{{a}}\n\n## BibTeX\n\n```\n@misc{{{{x, author = Quarrel}}}}\n```", a=TALL)
    )
    markdown = markdown_of(await studio.ask(mode="arxiv", depth="brief", category="Physics", **options))

    assert all(f"## {each}" in markdown for each in ("Abstract", "Related work", "BibTeX"))
    assert r"title = {Towers \& 100\% \textbraceleft{}light\textbraceright{}}" in markdown
    assert "author = {A. Moon and Ö. Sun},\n  eprint = {2601.00001v2}" in markdown
    assert {query.rpartition(") AND ")[2] for query in studio.desk.arxiv.queries} == {"cat:Physics*"}
    assert ("Quarrel" in markdown, studio.desk.searxng.queries) == (False, [])


async def test_papers_of_another_category_are_not_read(studio):
    studio.desk.arxiv.entries = [paper("The Harwick lighthouse", url=studio.desk.site.url("tower"))]
    run = await studio.ask(mode="arxiv", depth="brief", category="physics.ao")
    assert (run.ending.why.reason, studio.desk.site.pages) == ("no_results", [])


async def test_fiction_is_labelled_kept_apart_from_the_claims_and_lists_its_sources(studio):
    studio.script(
        draft=drafting(f"{TALL}{{a}}", a=TALL),
        story="Mara lit the lamp [1].\n\nSee https://invented.example/a",
    )
    run = await studio.ask(mode="novel", story="fiction")
    assert (run.report.story, run.body, len(run.report.sources)) == (("Mara lit the lamp.",), TALL, 2)
    assert run.report.title.endswith("(fiction)")
    for page in (markdown_of(run), to_html(run.report)):
        assert page.index("This story is fiction.") < page.index("Mara")


async def test_non_fiction_is_checked_like_any_report_and_a_story_needs_a_writer(studio):
    assert (await studio.ask(mode="novel")).report.story == ()
    assert (
        "needs a writer model" in (await studio.ask(mode="novel", story="fiction", models=None)).limitations
    )


async def attaching(studio, name, content, **options):
    scope = Scope(web=False, attachments=(Attached(name=name, file="attached"),))
    journal = await studio.journal(scope=scope, **options)
    await journal.keep("attached", content)
    return await studio.desk.finish(journal)


async def test_an_image_is_read_by_a_model_that_sees_and_labelled_so(studio):
    studio.script(transcript=f"# A title of the model's\n\n{TALL}")
    attached = await attaching(studio, "sign.png", PNG)
    studio.desk.site.serve("/sign", PNG, headers={"Content-Type": "image/png"})
    studio.desk.finds("sign")
    for run in (attached, await studio.ask()):
        [source] = run.report.sources
        assert (run.answer, source.seen_by, source.title) == (TALL, "fake/model", source.url)
        assert "may have misread" in run.limitations
    assert [each.images for each in studio.asked("transcript")] == [[("image/png", PNG)]] * 2


async def test_each_page_of_a_scan_is_shown_as_a_picture(studio):
    studio.script(transcript=TALL)
    run = await attaching(studio, "scan.pdf", pdf([], []))
    [(_, picture)], _ = (each.images for each in studio.asked("transcript"))
    width, height = struct.unpack(">II", picture[16:24])
    assert len(zlib.decompress(picture[41:-16])) == (width + 1) * height
    assert run.answer == TALL


async def test_an_image_that_no_model_can_read_whole_is_no_source(studio):
    studio.script(transcript=Reply(TALL, ending="cut_off"))
    blind = await attaching(studio, "sign.png", PNG, settings=studio.model.settings(sees_images=False))
    assert studio.asked("transcript") == []
    for run in (blind, await attaching(studio, "sign.png", PNG)):
        assert (run.ending.why.reason, run.codes) == ("nothing_readable", {"sign.png": "no_text"})


@pytest.mark.parametrize("acquisition", [{"cache_megabytes": 0}])
async def test_children_read_a_page_once_wait_for_nobody_and_merge_under_one_numbering(studio, db):
    parent = await studio.journal(plan_gate=True, review_gate=True)
    spec = ResearchSpec.model_validate(parent.run.snapshot["research"])

    async def child(question):
        snapshot = {"research": spec.model_copy(update={"question": question}).model_dump(mode="json")}
        journal = await journal_of_new_run(db, snapshot=snapshot, parent_id=parent.run.id)
        return Report.model_validate_json((await studio.desk.researcher(journal)).result)

    reports = await asyncio.gather(child(spec.question), child("When was the Harwick lighthouse first lit?"))
    assert (sorted(studio.desk.site.pages), studio.asked("Opinion")) == (["/history", "/tower"], [])

    merger = Merger(KeptSources(parent, asyncio.to_thread))
    answers = [(await merger.take(report)).answer[0] for report in reports]
    assert [merger.sources[claim.source_numbers[0] - 1].title for claim in answers] == [
        TOWER[0],
        "Harwick history",
    ]
    assert (len(merger.readings), check(Draft(True, tuple(answers)), merger.sources).flagged) == (2, ())
