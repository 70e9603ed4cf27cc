"""Words that stand for those of a question, and the signs by which documentation is ranked."""

from collections import Counter

import pytest

from research.text.index import Index, Vocabulary
from research.text.tokens import Tokeniser


async def first_claim(desk, question, **files):
    report = (await desk.ask(question, scope=desk.files(**files))).report
    assert report.answered
    return report.answer[0].text


@pytest.mark.parametrize(
    ("language", "asked", "written", "related"),
    [
        ("en", "lighthuose", "lighthouse", True),
        ("en", "harbour", "harvest", False),
        ("en", "unlocked", "locked", False),
        ("de", "Leuchtturmwärter", "Leuchtturm", True),
        ("ar", "يكتبون", "الكتاب", True),
        ("ar", "يكتبون", "الكلاب", False),
    ],
)
def test_a_slip_a_compound_and_a_shared_root_relate_two_words(language, asked, written, related):
    [ours], [theirs] = map(Tokeniser(language).terms, (asked, written))
    assert (theirs in Vocabulary(Counter([theirs]), 1).relatives(ours)) == related


def test_many_forms_of_one_term_count_once():
    forms = {"lamp": {"lamp": 1}, "lamplit": {"lamp": 1}, "lampwick": {"lamp": 1}, "oil": {"oil": 1}}
    index = Index([["lamp", "lamplit", "lampwick"], ["lamp", "oil", "sea"], ["sea"]])
    assert index.best(forms, 5) == {1: 1, 0: 0.5}


async def test_two_words_find_their_compound(desk):
    fact = "Kestrel is failsafe."
    assert await first_claim(desk, "Is Kestrel fail safe?", a="Kestrel is blue.", b=fact) == fact


async def test_a_chinese_word_is_found_by_one_of_its_characters(desk):
    fact = "小林献唱了国歌。"
    assert await first_claim(desk, "谁演唱了国歌？", a="小王修改了国歌。", b=fact) == fact


@pytest.mark.parametrize(
    ("question", "first"),
    [("How are stalled jobs retried?", "a"), ("When were stalled jobs first retried?", "b")],
)
async def test_release_notes_lead_only_when_a_change_is_asked_about(desk, question, first):
    said = {"a": "After a pause, stalled jobs are retried.", "b": "Stalled jobs are retried as of 2019."}
    files = {"a": f"# Guide\n\n{said['a']}", "b": f"# Release notes\n\n{said['b']}"}
    assert await first_claim(desk, question, **files) == said[first]


async def test_the_entry_that_defines_a_term_leads_those_that_mention_it(desk):
    entry = "spool_size (integer): Sets how many jobs wait on disk."
    text = f"# Settings\n\n- retries (integer): Is ignored when spool_size is 0.\n- {entry}"
    assert await first_claim(desk, "What does spool_size do?", a=text) == entry


async def test_a_caption_brings_its_example(desk):
    text = "# Examples\n\nCount the stalled jobs.\n\n```\nkestrel tally -s\n```"
    run = await desk.ask("How do I count stalled jobs?", scope=desk.files(a=text))
    assert run.answer == "Count the stalled jobs. kestrel tally -s"


async def test_a_page_that_names_the_first_hop_is_the_second(desk):
    scope = desk.files(
        a="# Mara Voss\n\nMara Voss is the keeper of the Tarn lighthouse.",
        b="# Grey Water\n\nGrey Water is a novel by Mara Voss.",
        c="# Blue Hills\n\nBlue Hills is a novel by Ida Lund.",
    )
    run = await desk.ask("Which novel is by the keeper of the Tarn lighthouse?", scope=scope)
    assert "Grey Water" in run.answer
    assert "Blue Hills" not in run.answer
