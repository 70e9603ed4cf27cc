from datetime import date

import pytest

from acquisition.outcomes import Hit
from config.errors import Invalid
from research.sources import check_scope
from research.sources.hits import HitRanking
from research.sources.scope import files_of
from research.spec import Attached, Scope

FERRY = """# Oxney ferry

The Oxney ferry carries 80 passengers. The crossing takes twelve minutes in calm weather.

## History

The Oxney ferry was built in 1962 at the Tarn yard.
"""
CAPACITY = "How many passengers does the Oxney ferry carry?"


@pytest.mark.parametrize(
    ("scope", "told"),
    [
        ({"library": "manaul"}, "Did you mean `manual`"),
        ({"library": "manual", "files": ["reserch.md"]}, "Did you mean `research.md`"),
        ({"corpus": "no/such/folder"}, "not a folder"),
        ({"files": ["a.md"]}, "in:manual"),
        ({"web": False}, "nothing to read"),
    ],
)
def test_a_wrong_scope_is_refused_with_its_mend(scope, told):
    with pytest.raises(Invalid) as refusal:
        check_scope(Scope(**scope))
    assert told in str(refusal.value.phrase)


def test_hidden_files_and_links_out_of_a_folder_are_no_documents(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    (tmp_path / "outside.md").write_text(FERRY)
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (folder / ".env").write_text("KEY=value")
    with pytest.raises(Invalid, match="no documents"):
        check_scope(Scope(corpus=str(folder)))


@pytest.mark.parametrize("typed", ["research.md", "Research", "manual/research.md", "./research.md"])
def test_a_file_is_found_however_it_is_typed(typed):
    assert list(files_of(Scope(library="manual", files=(typed,)))) == ["manual/research.md"]


async def test_the_manual_answers_about_the_product_and_shows_no_path(desk):
    question = "How many characters can a question have?"
    run = await desk.ask(question, depth="deep", scope=Scope(web=False, library="manual"))
    assert "2,000" in run.answer
    assert all(source.url.startswith("manual/") for source in run.report.sources)
    assert desk.searxng.queries == []


async def test_a_folder_lists_what_it_cannot_read_and_sees_later_changes(desk):
    scope = desk.files(ferry=FERRY)
    (desk.folder / "broken.pdf").write_bytes(b"%PDF-1.4 nonsense")
    run = await desk.ask(CAPACITY, scope=scope)
    assert "80 passengers" in run.answer
    assert "broken.pdf" in run.limitations

    desk.files(ferry=FERRY.replace("80", "120"))
    assert "120 passengers" in (await desk.ask(CAPACITY, scope=scope)).answer


async def test_a_follow_up_resolves_its_pronoun_from_the_kept_attachment(desk):
    scope = Scope(web=False, attachments=(Attached(name="ferry.md", file="a/1"),))
    journal = await desk.journal(CAPACITY, scope=scope)
    await journal.keep("a/1", FERRY.encode())
    first = await desk.finish(journal)
    second = await desk.ask("When was it built?", scope=scope, follows=first.id, is_follow_up=True)

    assert second.report.answer[0].text == "The Oxney ferry was built in 1962 at the Tarn yard."
    assert "80 passengers" not in second.body
    assert second.codes == {"ferry.md": "ok"}


async def test_a_follow_up_searches_only_when_the_earlier_sources_fall_short(desk):
    desk.publish(
        ferry=("Ferry", "The Oxney ferry carries 80 passengers.", "The Oxney ferry was built in 1962.")
    )
    first = await desk.ask(CAPACITY)
    desk.publish(fares=("Fares", "A ticket for the Oxney ferry costs 4 euros."))
    desk.searxng.requests.clear()

    assert "1962" in (await desk.ask("When was it built?", follows=first.id, is_follow_up=True)).answer
    assert desk.searxng.queries == []
    assert (
        "4 euros"
        in (await desk.ask("What does a ticket for it cost?", follows=first.id, is_follow_up=True)).answer
    )
    assert all("Oxney" in query for query in desk.searxng.queries)


async def test_going_deeper_does_not_fetch_the_earlier_sources_again(desk):
    ferry = ("Ferry", "The Oxney ferry carries 80 passengers.")
    desk.publish(ferry=ferry)
    first = await desk.ask(CAPACITY, depth="brief")
    desk.publish(ferry=ferry, winter=("Winter", "In winter the Oxney ferry carries fewer passengers."))
    deeper = await desk.ask(CAPACITY, follows=first.id)

    assert desk.site.pages == ["/ferry", "/winter"]
    assert deeper.ending.source_count == 2
    assert deeper.answer.startswith(ferry[1])


async def test_a_summary_of_a_link_is_cited_and_searches_nothing(desk):
    desk.site.serve("/ferry.md", FERRY, headers={"Content-Type": "text/markdown"})
    link = desk.site.url("ferry.md")
    run = await desk.ask("Summary of the page", goal="summary", scope=Scope(links=(link,)))

    assert run.answer.startswith("The Oxney ferry carries 80 passengers.")
    assert "1962" in run.body
    assert ([source.url for source in run.report.sources], desk.searxng.queries) == ([link], [])


def test_hits_are_spread_over_sites_and_a_recent_question_prefers_fresh_ones():
    today = date(2025, 6, 1)
    hits = [Hit(f"https://a.example/{n}", "Ferry") for n in range(4)] + [
        Hit("https://b.example/", "Ferry", "", today)
    ]
    assert HitRanking("en", today, False).best_first(hits, "ferry").index(hits[-1]) == 2
    assert HitRanking("en", today, True).best_first(hits, "ferry").index(hits[-1]) <= 1
