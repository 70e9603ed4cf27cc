"""Files of golden tasks, and how reports are scored against them."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest

from acquisition.extraction.reading import read
from config.errors import Invalid
from research.evaluation.scoring import Result, is_source, measures, stands_in
from research.evaluation.tasks import Targets, Task, read_tasks
from research.report import Claim, Report
from research.reporting.runlog import RunLog, Scores

SITE = Path("/usr/share/doc/sqlite3")
ASKED = '[[task]]\nquestion = "How tall is the café?"\n'
CLEAN = ASKED + 'answer = "41"\nsources = ["a.md"]\n'
TASK = Task(question="How tall is the café?", answer=("41",), sources=("a.md",))


@pytest.fixture
def tasks_in(tmp_path):
    def tasks(content, tag=None):
        (tmp_path / "tasks.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_tasks(str(tmp_path / "tasks.toml"), tag)[0]

    return tasks


def report(*claims, answered=True, **scores):
    log = RunLog("r", datetime(2026, 1, 1, tzinfo=UTC), scores=Scores(**scores))
    claims = [Claim(text=each) if isinstance(each, str) else each for each in claims]
    return Report(title="", answered=answered, answer=claims, log=log)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace('"41"', "“41”").replace(" = ", "\xa0= "),
        ASKED + "answer = 41\nsources = 'a.md'",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tasks_in, content):
    assert tasks_in(content) == [TASK]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "holds no task"),
        (CLEAN.replace("[[task]]", "[task]"), "double brackets"),
        (CLEAN + ASKED, "task 2: Give exactly one"),
        (CLEAN + "answerable = false", "exactly one"),
        (ASKED + "answr = 'x'", "answer"),
        (ASKED + "answer = ' '", "empty"),
        (ASKED + "parts = [[]]", "empty"),
        (ASKED + "answer = 3.10", "in quotes"),
        (ASKED + "answer = tall", "line 3"),
        (CLEAN + "[targets]\nanswer_found = 80", "targets.answer_found"),
        (CLEAN * 1001, "1000"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_is_named(tasks_in, content, said):
    with pytest.raises(Invalid) as raised:
        tasks_in(content)
    assert said in str(raised.value.phrase)


def test_a_tag_chooses_tasks(tasks_in):
    content = CLEAN + CLEAN.replace("41", "9") + "tags = 'Hard'"
    assert [task.answer for task in tasks_in(content, "hard")] == [("9",)]
    with pytest.raises(Invalid, match="Hard"):
        tasks_in(content, "herd")


@pytest.mark.parametrize(
    ("written", "verdict"),
    [
        (report("One. Two. Three. Four.", "It is 41."), "found"),
        (report("One. Two. Three. Four. Five.", "It is 41."), "missed"),
        (report(Claim(kind="table", text="a\nb\nc\nd\ne\n41")), "missed"),
        (report("It is 410, 141 or 41.5."), "missed"),
        (report("It is 41.", answered=False), "wrongly_declined"),
        (None, "no_report"),
    ],
)
def test_an_answer_counts_only_in_the_first_five_sentences(written, verdict):
    assert Result(TASK, written).verdict == verdict


def test_every_part_is_needed_in_any_of_its_wordings():
    task = Task(question=TASK.question, parts=(("41", "forty-one"), ('"red"',)))
    assert Result(task, report("Forty-one, and “Red”.")).verdict == "found"
    assert Result(task, report("Forty-one.")).verdict == "missed"


@pytest.mark.parametrize(
    ("url", "expected", "same"),
    [
        ("https://www.sqlite.org/wal.html", "wal.html", True),
        ("wal.html", "https://sqlite.org/wal.html#ckpt", True),
        ("my docs/a.md", "my%20docs\\a.md", True),
        ("narwal.html", "wal.html", False),
        ("https://example.org/wal.html", "https://sqlite.org/wal.html", False),
    ],
)
def test_a_source_is_known_by_the_end_of_its_address(url, expected, same):
    assert is_source(url, expected) == same


@pytest.mark.parametrize(("age_matters", "met"), [(True, False), (False, None)])
def test_old_sources_fail_only_a_question_on_recent_events(age_matters, met):
    written = report("It is 41.", median_age_days=400, age_matters=age_matters)
    age = measures([Result(TASK, written)], Targets())[-1]
    assert (age.value, age.is_met) == (400, met)


@pytest.mark.skipif(not SITE.is_dir(), reason="needs Debian's package sqlite3-doc")
def test_each_shipped_answer_stands_in_its_sources():
    @cache
    def text_of(name):
        return read((SITE / name).read_bytes(), content_type=None, name=name).text

    tasks, _ = read_tasks("sqlite3-doc")
    assert len(tasks) == 40
    for task in tasks:
        wordings = [wording for part in task.expected for wording in part]
        found = {(each, name) for each in wordings for name in task.sources if stands_in(each, text_of(name))}
        assert {wording for wording, _ in found} == set(wordings), task.question
        assert {name for _, name in found} == set(task.sources), task.question
