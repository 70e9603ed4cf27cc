"""Which sentences a report without a model puts first."""

import pytest

SPOOL = """# Kestrel

## Keeping spool mode on

Spool mode stays on after a restart. Spool mode is set for each queue.

## {heading}

Jobs go to a side file first. A clerk moves them later.
"""
OPENING = "Jobs go to a side file first. A clerk moves them later."


async def answer(desk, question, text):
    return (await desk.ask(question, scope=desk.files(guide=text))).answer


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("How does spool mode work?", "2. How the Spool Works"),
        ("how does the spool work in Kestrel", "How spooling works"),
        ("Why is spool mode slow?", "Why the spool is slow"),
        ("When should I use spool mode?", "When to use the spool"),
        ("When should I not use spool mode?", "When to avoid the spool"),
        ("What are the advantages of spool mode?", "Benefits of the spool"),
        ("What are the downsides of spool mode?", "Spool drawbacks"),
        ("What are the limits of spool mode?", "Spool limitations"),
        ("What is the difference between spool mode and direct mode?", "Spool vs. direct"),
        ("How does Kestrel work?", "How it works"),
    ],
)
async def test_a_heading_in_the_form_of_the_question_leads_to_its_opening(desk, question, heading):
    assert (await answer(desk, question, SPOOL.format(heading=heading))).startswith(OPENING)


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("How does spool mode work?", "How spool repair works"),
        ("How does spool mode work?", "How it works"),
        ("How does a spool restart work?", "How the spool works"),
        ("When should I not use spool mode?", "When to use the clerk"),
        ("What are the disadvantages of spool mode?", "Advantages"),
    ],
)
async def test_a_heading_on_another_subject_or_in_another_form_does_not_lead(desk, question, heading):
    assert not (await answer(desk, question, SPOOL.format(heading=heading))).startswith(OPENING)


async def test_a_paragraph_that_only_sets_the_scene_gives_one_sentence(desk):
    text = "## How the spool works\n\nMost queues write at once. That is slow.\n\nThe spool writes later."
    said = await answer(desk, "How does the spool work?", text)
    assert said == "Most queues write at once. The spool writes later."


async def test_a_line_in_the_form_of_the_question_leads_to_its_list(desk):
    text = (
        "# Spool\n\nAdvantages include:\n\n- It is quick.\n- It is small.\n\n"
        "## Spool advantage two\n\nA further advantage of the spool is this one:\n\nIt takes no lock."
    )
    said = await answer(desk, "What are the advantages of the spool?", text)
    assert said == "Advantages include: It is quick. It is small."


async def test_when_not_to_use_a_thing_is_answered_by_what_it_is_suitable_for(desk):
    fit = "Kestrel is suitable for one machine only."
    scope = desk.files(a="You should not use Kestrel's old flag.", b=f"# Appropriate uses\n\n{fit}")
    assert (await desk.ask("When should I not use Kestrel?", scope=scope)).report.answer[0].text == fit


async def test_a_passage_that_scores_well_but_does_not_answer_stays_out_of_the_answer(desk):
    scope = desk.files(
        a="# Support\n\nKestrel Gold costs $90 a year.",
        b="# Lookups\n\n## The price plan\n\nThe price plan for plums needs 3 lookups.",
        c="# Kestrel Gold\n\nIt is blue.\n\nIt is new.\n\nIt is small.",
    )
    run = await desk.ask("What is the price of the Kestrel Gold plan?", scope=scope)
    assert run.answer == "Kestrel Gold costs $90 a year."


async def test_a_sentence_with_the_whole_answer_does_not_wait_for_its_lead_in(desk):
    reason = "But sealing is slow because every job is read twice."
    assert await answer(desk, "Why is sealing slow?", f"Many teams like tidy queues. {reason}") == reason


async def test_how_to_do_it_comes_before_history_and_special_cases(desk):
    way = "The mirror tool allows a queue to be copied."
    text = (
        "Historically, you can copy a queue by stopping it.\n\n"
        f"If a queue is copied twice, the later copy is used to copy the queue again.\n\n{way}"
    )
    assert (await answer(desk, "How do I copy a queue?", text)).startswith(way)


@pytest.mark.parametrize("wording", ["an online queue", "a live queue"])
async def test_while_it_is_in_use_is_found_in_the_usual_words_for_it(desk, wording):
    way = f"To copy {wording}, run the mirror tool."
    text = f"To copy a queue, run the stop tool and then the pack tool.\n\n{way}"
    run = await desk.ask("How do I copy a queue while it is in use?", scope=desk.files(a=text))
    assert (run.report.answered, run.report.answer[0].text) == (True, way)


async def test_a_source_that_says_in_use_itself_still_answers(desk):
    way = "To copy a queue while it is in use, run the mirror tool."
    run = await desk.ask("How do I copy a queue while it is in use?", scope=desk.files(a=way))
    assert (run.report.answered, run.answer) == (True, way)


async def test_a_comparison_leads_with_a_sentence_that_names_each_side_in_its_own_right(desk):
    both = "Sweep frees all space at once and auto_sweep frees a little at each commit."
    text = f"The auto_sweep flag is stored, but auto-sweep waits for auto_sweep=full.\n\n{both}"
    assert (await answer(desk, "What is the difference between sweep and auto_sweep?", text)).startswith(both)


async def test_nothing_comes_between_a_line_and_the_code_that_it_announces(desk):
    text = "Spool mode is not enabled at first. To enable spool mode, run:\n\n```\nkestrel spool\n```"
    assert (await answer(desk, "How do I enable spool mode?", text)).endswith("run: kestrel spool")


@pytest.mark.parametrize(
    ("first", "second", "is_header"),
    [
        (("Forum", "Help from other members.", "Free"), ("Gold", "Help by phone at night.", "$90"), False),
        (("Silver", "$40"), ("Gold", "$90"), False),
        (("Plan", "Price"), ("Gold", "$90"), True),
        (("Plan", "2024"), ("Gold", "$90"), True),
        (("Seats", "5", "50"), ("Gold", "$90", "$700"), True),
    ],
)
async def test_a_first_row_of_data_is_not_shown_as_a_header(desk, first, second, is_header):
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in (first, second))
    (desk.folder / "a.html").write_text(f"<h1>Prices</h1><p>We sell these plans.</p><table>{rows}</table>")
    claims = (await desk.ask("What is the price of Gold?", scope=desk.files())).report.answer
    if is_header:
        assert claims[0].rows == (first, second)
    else:
        assert [(claim.text, claim.listed) for claim in claims[:2]] == [
            (" | ".join(row), True) for row in (first, second)
        ]


KEEPERS = {
    "a": "# Mara Voss\n\nMara Voss (born 1871) kept the Tarn light. She wrote novels.",
    "b": "# Ida Lund\n\nIda Lund (born 1864) kept the Skarv light.",
    "c": "# Tarn light\n\nMara Voss was its first keeper.",
}


async def test_two_things_with_a_page_each_answer_together(desk):
    run = await desk.ask("Who was born first, Mara Voss or Ida Lund?", scope=desk.files(**KEEPERS))
    assert run.report.answered
    assert ["1871" in run.report.answer[0].text, "1864" in run.report.answer[1].text] == [True, True]


@pytest.mark.parametrize(
    "question", ["Who was born first, Mara Voss or Ida Berg?", "Who kept the Skarv light in 1955?"]
)
async def test_a_name_or_a_figure_that_the_sources_lack_is_not_passed_over(desk, question):
    assert not (await desk.ask(question, scope=desk.files(**KEEPERS))).report.answered


async def test_a_short_answer_is_followed_by_the_rest_of_its_paragraph(desk):
    text = "The Tarn light is 41 metres high. Sailors cut the stone for the tower."
    run = await desk.ask("How high is the Tarn light?", scope=desk.files(a=text))
    assert (run.answer, run.body) == ("The Tarn light is 41 metres high.", text)


async def test_a_heading_may_name_its_page_by_initials(desk):
    text = f"# Side File Spooling\n\nSide file spooling works on any disk.\n\n## How SFS works\n\n{OPENING}"
    assert (await answer(desk, "How does side file spooling work?", text)).startswith(OPENING)


async def test_the_name_that_all_sources_share_need_not_be_in_the_answer(desk):
    fact = "A spool is a side file for waiting jobs."
    others = {name: f"Kestrel empties the spool on {name}." for name in ("Monday", "Friday", "Sunday", "May")}
    scope = desk.files(a=f"# Spools\n\n{fact}", **others)
    assert (await desk.ask("What is a spool in Kestrel?", scope=scope)).answer.startswith(fact)
    assert not (await desk.ask("What is a spool in Osprey?", scope=scope)).report.answered


@pytest.mark.parametrize(
    ("question", "other", "right"),
    [
        ("What is a cold queue?", "A cold queue saves memory.", "One that sleeps is called a cold queue."),
        ("What is the spool licence?", "Spool licence.", "The spool has a free licence."),
        ("Is the spool safe?", "When the flag is off, the spool is safe.", "Our spool stays safe on disk."),
        ('What raises "queue is full"?', "A full queue raises alarms.", 'Pushing raises "queue is full".'),
    ],
)
async def test_the_sentence_that_answers_leads_one_that_only_has_the_words(desk, question, other, right):
    assert (await answer(desk, question, f"Hello.\n\n{other}\n\n{right}")).startswith(right)


async def test_a_list_of_options_is_not_taken_for_the_steps_of_a_procedure(desk):
    option = "QUEUE_COLD: Opens a cold queue."
    text = f"## Opening a queue\n\n- QUEUE_LOUD: Rings a bell.\n- {option}\n- QUEUE_SHY: Hides the name."
    assert await answer(desk, "How do I open a cold queue?", text) == option


async def test_the_largest_one_is_read_as_the_subject_of_the_part_before(desk):
    limit = "The largest spool size is 900 jobs."
    text = f"The default spool size is 40 jobs.\n\n{limit}\n\n## Names\n\nThe largest one allowed is 8 bytes."
    said = await answer(desk, "What is the default spool size, and what is the largest one allowed?", text)
    assert said.startswith(f"The default spool size is 40 jobs. {limit}")
