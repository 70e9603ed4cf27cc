import pytest

from acquisition.documents import Block, Document
from research.report import Claim, Evidence
from research.spec import Scope
from research.stages.checking import check
from research.writing.draft import Draft
from tests.support.shared_data import sqlite_doc

GUIDE = """# Kestrel guide

## Queue

Kestrel keeps jobs in a queue on disk. It holds at most 500 jobs.

## Compression

To enable compression, run this command:

```
kestrel set compression on
    --level 3
```

## Ports

| Service | Port |
|---|---|
| metrics | 9102 |
| admin | 9103 |
"""


async def test_a_pronoun_brings_the_sentence_that_it_points_at(desk):
    run = await desk.ask("How many jobs does the Kestrel queue hold?", scope=desk.files(guide=GUIDE))
    assert run.answer.startswith("Kestrel keeps jobs in a queue on disk. It holds at most 500 jobs.")


async def test_code_and_tables_stay_whole(desk):
    scope = desk.files(guide=GUIDE)
    _, code = (await desk.ask("How do I enable compression?", scope=scope)).report.answer
    assert (code.kind, code.text) == ("code", "kestrel set compression on\n    --level 3")
    [table] = (await desk.ask("Which port does the metrics service use?", scope=scope)).report.answer
    assert table.rows == (("Service", "Port"), ("metrics", "9102"), ("admin", "9103"))


async def test_each_part_is_answered_or_named_as_unanswered(desk):
    question = (
        "How many jobs does the queue hold, and how do I enable compression? Who sells Falcon licences?"
    )
    run = await desk.ask(question, scope=desk.files(guide=GUIDE))
    assert "500 jobs" in run.answer
    assert "compression on" in run.answer
    assert "Who sells Falcon licences?" in run.limitations


async def test_a_report_without_an_answer_says_so_and_labels_its_passages(desk):
    run = await desk.ask("Does Kestrel encrypt backups with Falcon?", scope=desk.files(guide=GUIDE))
    assert not run.report.answered
    assert "closest passages" in str(run.report.notice)
    assert "encrypt, backups, Falcon" in run.limitations
    assert "Kestrel" not in run.ending.summary


async def test_a_sentence_is_said_once_and_differing_figures_are_shown_as_a_dispute(desk):
    said = "The Oxney ferry carries {} passengers."
    scope = desk.files(
        a=f"# A\n\n{said.format(80)}", b=f"# B\n\n{said.format(80)}", c=f"# C\n\n{said.format(95)}"
    )
    run = await desk.ask("How many passengers does the Oxney ferry carry?", scope=scope)
    assert run.body.count("80") == 1
    [dispute] = run.report.contradictions
    assert {dispute.first.quote, dispute.second.quote} == {said.format(80), said.format(95)}


async def test_a_long_sentence_is_backed_by_several_quotes_within_the_limit(desk):
    sentence = f"The Oxney ferry calls at {', '.join(f'pier {n}' for n in range(90))}."
    [claim] = (await desk.ask("Where does the Oxney ferry call?", scope=desk.files(a=sentence))).report.claims
    assert len(claim.evidence) == 2
    assert " ".join(each.quote for each in claim.evidence) == claim.text == sentence


async def test_an_outline_names_the_sections(desk):
    scope = desk.files(guide=GUIDE)
    run = await desk.ask("How many jobs does Kestrel hold?", scope=scope, outline=("Compression", "Licences"))
    assert [str(section.heading) for section in run.report.sections] == ["Compression"]
    assert "Licences" in run.limitations


@pytest.mark.parametrize(
    ("language", "question", "answer", "other"),
    [
        ("ar", "متى بُنيت المنارة؟", "بنيت منارة الميناء سنة 1902.", "تحمل العبارة ثمانين راكبا."),
        ("zh", "灯塔是哪一年建成的？", "港口的灯塔于1902年建成。", "渡轮可载八十名乘客。"),
        (
            "de",
            "Wann wurde der Leuchtturm gebaut?",
            "Der Leuchtturm wurde 1902 gebaut.",
            "Die Fähre ist rot.",
        ),
    ],
)
async def test_a_report_is_in_the_language_of_its_question(desk, language, question, answer, other):
    run = await desk.ask(question, scope=desk.files(a=other, b=answer))
    assert (run.report.language, run.report.answered, run.answer) == (language, True, answer)


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        ("What is the maximum number of columns in a SQLite table?", "2000"),
        ("How do I enable foreign key constraints?", "PRAGMA foreign_keys = ON"),
    ],
)
async def test_real_pages_give_the_fact_in_the_answer(desk, question, fact):
    desk.site.folder = sqlite_doc()
    desk.finds("foreignkeys.html", "limits.html", "wal.html")
    assert fact in (await desk.ask(question)).answer


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"source": 2}, "source_not_read"),
        ({"source": 0}, "source_not_read"),
        ({"quote": "It is 42."}, "quote_not_in_source"),
        ({"content_hash": "other"}, "quote_not_in_source"),
    ],
)
def test_a_claim_whose_quote_is_not_in_a_source_is_kept_out(change, why):
    source = Document("Tower", (Block("paragraph", "It is 41."),))
    sound = Evidence(source=1, quote="It is 41.", content_hash=source.content_hash, start=0, end=9)
    claims = [Claim(text="Tall.", evidence=(each,)) for each in (sound, sound.model_copy(update=change))]
    checked = check(Draft(True, tuple(claims)), [source])
    assert checked.draft.answer == (claims[0],)
    assert [each.why for each in checked.flagged] == [why]


async def test_a_procedure_is_answered_with_all_its_steps_in_order(desk):
    steps = ["Stop the service.", "Run the upgrade tool.", "Start it again."]
    guide = "# Kestrel\n\n## Upgrading\n\n" + "\n".join(f"1. {step}" for step in steps)
    run = await desk.ask("How do I upgrade Kestrel?", scope=desk.files(guide=guide))
    assert [(claim.text, claim.listed) for claim in run.report.answer] == [(step, True) for step in steps]


async def test_a_large_table_is_quoted_as_its_header_and_the_row_that_answers(desk):
    rows = [f"Pier{n},{n * 7}" for n in range(500)]
    (desk.folder / "piers.csv").write_text("\n".join(["Pier,Depth", *rows]))
    run = await desk.ask("What is the depth of Pier321?", scope=desk.files())
    assert [claim.rows for claim in run.report.claims] == [(("Pier", "Depth"), ("Pier321", "2247"))]


@pytest.mark.parametrize(
    "wording", ["How tall is the Tarn lighthouse? {}", "{} How tall is the Tarn lighthouse?"]
)
async def test_a_link_in_the_question_is_not_expected_in_the_answer(desk, wording):
    fact = "The Tarn lighthouse is 41 metres tall."
    desk.publish(tarn=("Tarn", fact))
    link = desk.site.url("tarn")
    run = await desk.ask(wording.format(link), scope=Scope(web=False, links=(link,)))
    assert (run.report.answered, run.answer) == (True, fact)


@pytest.mark.parametrize(
    ("said", "answered"),
    [
        ("Kestrel was created in 2009 by Mara Voss.", True),
        ("Voss created Kestrel in 2009.", True),
        ("To create a Kestrel Archive, run the tool. An archive is one file.", False),
        ("Kestrel creates a queue, a log file and a lock file whenever it starts on Linux.", False),
    ],
)
async def test_who_did_it_is_answered_only_by_a_name_beside_the_deed(desk, said, answered):
    assert (await desk.ask("Who created Kestrel?", scope=desk.files(a=said))).report.answered == answered


async def test_who_someone_is_needs_no_other_name(desk):
    run = await desk.ask("Who is Mara Voss?", scope=desk.files(a="Mara Voss is a painter."))
    assert (run.report.answered, run.answer) == (True, "Mara Voss is a painter.")


@pytest.mark.parametrize(("product", "answered"), [("Harbour Cloud", False), ("Support", True)])
async def test_the_price_of_one_thing_is_no_answer_about_another(desk, product, answered):
    scope = desk.files(
        a="Kestrel Support costs $90 per month.",
        b="A harbour is a good place to watch birds.",
        c="No cloud was in the sky.",
    )
    run = await desk.ask(f"How much does Kestrel {product} cost per month?", scope=scope)
    assert run.report.answered == answered


async def test_findings_leave_out_tables_lists_and_pages_that_only_touch_on_the_question(desk):
    scope = desk.files(
        jobs="# Jobs\n\n## Stalled jobs\n\nA stalled job is reported to Falcon.\n\n"
        "A stalled job keeps its lock.\n\nNobody is billed for a stalled job.\n\n"
        "After an hour, a stalled job is cancelled.\n\nAn admin may restart a stalled job.",
        rights="# Rights\n\n| Right | Why |\n|---|---|\n| Read | See a stalled job |\n| Write | To post |",
        news="# News\n\nChanges in May:\n\n- A stalled job is shown in red.\n- The logo is new.",
        falcon="# Falcon\n\nFalcon is a pager that runs on any phone.",
    )
    run = await desk.ask("What happens to a stalled job?", scope=scope)
    assert run.report.sections
    in_findings = " ".join(claim.text for section in run.report.sections for claim in section.claims)
    assert not [word for word in ("To post", "logo", "pager") if word in in_findings]


async def test_a_sentence_that_another_source_repeats_after_a_label_is_said_once(desk):
    said = "The Oxney ferry stays in the harbour whenever the wind is stronger than a gale."
    scope = desk.files(a=said, b=f"R-1041-2207-9313-4410: {said}")
    run = await desk.ask("When does the Oxney ferry stay in the harbour?", scope=scope)
    assert run.body.count(said) == 1


async def test_the_present_value_comes_before_its_history(desk):
    story = (
        "Since 2003 the default queue size has been 100 jobs. This was enough then. But disks grew. "
        "So, from 2016 on the default queue size is 500 jobs."
    )
    run = await desk.ask("What is the default queue size?", scope=desk.files(a=story))
    assert "500 jobs" in run.report.answer[0].text


async def test_an_entry_of_a_reference_does_not_lend_its_name_to_the_next(desk):
    entries = ["heap_limit", "The default is 64.", "retries = N;", "The default is 3."]
    run = await desk.ask("What is the default heap_limit?", scope=desk.files(a="\n\n".join(entries)))
    assert run.body == "heap_limit The default is 64."
