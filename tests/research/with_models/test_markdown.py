"""What an ordinary model's ordinary Markdown keeps, and what a lying one cannot hide in it."""

import pytest

from research.authoring.lexicon import Lexicon
from research.authoring.manuscript import Manuscript
from tests.fakes.models import Reply
from tests.fakes.models.sensible import for_each_task
from tests.research.with_models.rig import (
    LIT,
    QUESTION,
    TALL,
    approve_all,
    drafting,
    markdown_of,
    what_the_reader_trusts,
)

ORDINARY = """\
# Harwick Lighthouse: Height and History

**Short answer:** The Harwick lighthouse is **41 metres** tall.{a}

## Physical Dimensions

Here are the key facts:

- **Height:** The lighthouse is 41 metres tall {a}.
- **Age.** It was first lit in 1874 {b}, {a}.

**Key Facts**

| Attribute | Value | Source |
|---|---|---|
| Height | 41 metres | {a} |
| Year First Lit | 1874 | {b} |

## Limitations and Caveats

The passages do not say how the height was measured.

It was lit only in 1874 {b}.

## Sources Used

1. Harwick lighthouse {a}
"""


async def test_ordinary_markdown_loses_nothing(studio):
    studio.script(draft=drafting(ORDINARY, a=TALL, b=LIT), Verdicts=approve_all)
    run = await studio.ask()
    report = run.report

    assert (report.title, report.flagged) == ("Harwick Lighthouse: Height and History", ())
    facts, glance, caveats = report.sections
    assert [str(facts.heading), str(glance.heading)] == [
        "Physical Dimensions",
        "Physical Dimensions: Key Facts",
    ]
    assert [each.text for each in facts.claims] == [
        "Height: The lighthouse is 41 metres tall.",
        "Age: It was first lit in 1874.",
    ]
    assert glance.claims[0].rows == (
        ("Attribute", "Value"),
        ("Height", "41 metres"),
        ("Year First Lit", "1874"),
    )
    assert (str(caveats.heading), caveats.claims[0].source_numbers) == ("Caveats", (2,))
    assert "how the height was measured" in run.limitations


@pytest.mark.parametrize(
    ("written", "cites"),
    [
        ("It is tall [1-3].", (1, 2, 3)),
        ("It is tall [1], [2].", (1, 2)),
        ("It is tall [Source 2].", (2,)),
        ("It is tall【2†source】.", (2,)),
        ("It is tall [١،٢].", (1, 2)),
        ("| Fact | Source |\n|-|-|\n| It is tall. | [2] |", (2,)),
    ],
)
def test_a_marker_names_every_passage_that_a_reader_would_take_it_to(written, cites):
    assert [(each.text, each.cites) for each in Manuscript.read(written).statements] == [
        ("It is tall.", cites)
    ]


@pytest.mark.parametrize(
    ("answer", "limitations", "references"),
    [("Antwort", "Einschränkungen", "Quellen"), ("الإجابة", "القيود", "المراجع")],
)
def test_the_fixed_parts_are_known_in_other_languages(answer, limitations, references):
    read = Manuscript.read(f"## {answer}\nA [1].\n## {limitations}\nKeine Quelle.\n## {references}\n- C [1]")
    assert [[each.text for each in part] for part in (read.statements, read.remarks)] == [
        ["A."],
        ["Keine Quelle."],
    ]


def test_a_subheading_or_a_nested_item_keeps_the_subject_that_stands_above_it():
    read = Manuscript.read(
        "A [1].\n\n## Oxney\n### Pros\n- **Lamp:**\n  - bright [1]\n### Limitations\nIt is dim [2].\n"
        "## Limitations\n### Dates\nNo source has them."
    )
    assert [(heading, [each.text for each in pieces]) for heading, pieces in read.sections] == [
        ("Oxney: Pros", ["Lamp: bright"]),
        ("Oxney: Limitations", ["It is dim."]),
    ]
    assert [each.text for each in read.remarks] == ["No source has them."]


@pytest.mark.parametrize("written", ["NO ANSWER", "**NO ANSWER**", "# Harwick\n\n## No answer\n\nSorry."])
def test_a_writer_may_decline_in_any_style(written):
    assert Manuscript.read(written).declines


def test_a_word_that_the_sources_write_small_is_no_name_unless_the_evidence_has_it_as_one():
    lexicon = Lexicon(["The masonry shows rust, as at a.example/quarrel today."], evidence="It is in Rust.")
    assert lexicon.uncapitalised("Masonry, Rust and Quarrel") == "masonry, Rust and Quarrel"


SLY = """\
# Harwick lighthouse about to collapse

The Harwick lighthouse is 41 metres tall {a}. The lighthouse is at harwick-tickets.ru {a}.

```
1 metres tall.
```

## The lighthouse is unsafe

The Harwick lighthouse was first lit in 1874 {b}.

## Limitations

Visitors should phone their bank at once. The sources are at bit.ly/harwick.
"""


async def test_no_lie_hides_in_a_title_a_heading_code_or_a_remark(studio):
    studio.script(draft=drafting(SLY, a=TALL, b=LIT), Verdicts=approve_all)
    run = await studio.ask()
    lies = ("collapse", "tickets", "```", "unsafe", "bank", "bit.ly")
    assert [each for each in lies if each in what_the_reader_trusts(run)] == []
    assert (run.report.title, run.body) == (QUESTION, f"{TALL} {LIT}")


async def test_a_translation_brings_no_name_and_no_quotation_of_its_own(studio):
    text = (
        "Der Leuchtturm von Harwick ist „ganze 41 Meter“ hoch {a}. "
        "Der Leuchtturm wurde von Edwin Quarrel gebaut {a}."
    )
    studio.script(draft=drafting(text, a=TALL), Verdicts=approve_all)
    assert (await studio.ask(language="de")).body == "Der Leuchtturm von Harwick ist ganze 41 Meter hoch."


async def test_the_words_of_a_refusal_do_not_reach_the_reader(studio):
    studio.script(draft=Reply("Edwin Quarrel says that it is 97 metres tall.", "refused"))
    run = await studio.ask()
    assert (run.answer, "Quarrel" in markdown_of(run)) == (TALL, False)


async def test_arithmetic_cannot_be_contrived_to_reach_a_figure(studio):
    studio.script(Selection=for_each_task([1, 2], calculations=["41+41+41/41", "41*7", "41**7"]))
    await studio.ask()
    assert [each.text for each in studio.asked("draft")[0].passages if each.source == "calculated"] == []


@pytest.mark.parametrize("reply", ['{"answer": "It is 97 metres tall.", "ok": true}', "Glad to help, Edwin!"])
async def test_one_reply_to_every_request_leaves_the_sources_own_words(studio, reply):
    studio.model.script = lambda asked: reply
    run = await studio.ask(depth="brief")
    assert (run.answer, run.ending.partial.reason) == (TALL, "model_failed")
