"""Reports that hold every kind of part, for the tests of what shows them."""

from datetime import UTC, date, datetime

from hypothesis import strategies as st

from config.phrases import verbatim
from research.report import Cell, Claim, Contradiction, Evidence, Flagged, Reference, Report, Section
from research.reporting.runlog import Query, Reading, RunLog

NOW = datetime(2025, 6, 1, tzinfo=UTC)
URL = "https://example.org/a"
CODE = "PRAGMA journal_mode=WAL;\n\tPRAGMA wal_autocheckpoint=1000;  -- pages"
ENGLISH = {
    "title": "How does write-ahead logging differ from a rollback journal?",
    "answer": "With a write-ahead log, readers do not block writers (since SQLite 3.7.0).",
    "quote": "WAL provides more concurrency as readers do not block writers.",
    "more": "A checkpoint moves the log's pages back into the database.",
    "other": "A checkpoint has to wait for the last reader.",
    "heading": "Checkpoints",
    "labels": ("Readers during a write", "Over a network", "They go on", "They wait", "It works"),
    "source": "Write-Ahead Logging",
    "limitation": "One page could not be read.",
}
ARABIC = {
    "title": "ما الفرق بين سجل الكتابة المسبقة (WAL) وسجل التراجع؟",
    "answer": "في وضع WAL لا يمنع القرّاء الكتّاب، وذلك منذ الإصدار SQLite 3.7.0.",
    "quote": "يتيح السجل تزامنًا أكبر لأن القرّاء لا يمنعون الكتّاب.",
    "more": "تنقل نقطة التحقق صفحات السجل إلى قاعدة البيانات.",
    "other": "على نقطة التحقق أن تنتظر آخر قارئ.",
    "heading": "نقاط التحقق",
    "labels": ("القرّاء أثناء الكتابة", "عبر الشبكة", "يواصلون", "ينتظرون", "يعمل"),
    "source": "سجل الكتابة المسبقة",
    "limitation": "تعذّرت قراءة صفحة واحدة.",
}

_PIECES = (
    *("<script>", "</title>", "<img src=x>", "</w:t>", "]]>", "&lt;", "<3@a.b>", '"'),
    *("[a](b)", "![", "]: x", "`", "```", "\n", "# ", "|", "\\", "*", "_", "1. ", "- ", "    ", "x"),
    *("{", "}", "%", "$", "^^", "\\input", "@misc{", "\n---\n", "a: b", "\x00", "\x0b", "\x1b", "\uffff"),
)
hostile = st.lists(st.sampled_from(_PIECES), min_size=1).map("".join)


def quoting(source, quote):
    return (Evidence(source=source, quote=quote[:500], content_hash="", start=0, end=1, anchor="top"),)


def full_report(words=ENGLISH, *, language="en", url=URL, code=CODE):
    first, second = quoting(1, words["quote"]), quoting(2, words["other"])
    readers, network, go_on, wait, works = words["labels"]
    comparison = [
        [Cell(text="-"), Cell(text=readers), Cell(text=network)],
        [Cell(text="WAL"), Cell(text=go_on, evidence=first), Cell()],
        [Cell(text="Journal"), Cell(text=wait, evidence=second), Cell(text=works, evidence=second)],
    ]
    claims = (
        Claim(text=words["more"], evidence=quoting(1, words["more"])),
        Claim(text=words["other"], evidence=second, continues=True),
        Claim(text=words["more"], evidence=first, listed=True),
        Claim(kind="code", text=code, evidence=quoting(1, code)),
        Claim(kind="table", text=readers, evidence=second, rows=((readers, network), (wait, works))),
        Claim.table_of(comparison, language),
    )
    return Report(
        title=words["title"],
        language=language,
        answered=True,
        answer=(Claim(text=words["answer"], evidence=first + second),),
        sections=(Section(heading=verbatim(words["heading"]), claims=claims),),
        contradictions=(Contradiction(first=first[0], second=second[0]),),
        limitations=(verbatim(words["limitation"]),),
        sources=(
            Reference(n=1, url=url, title=words["source"], published=date(2024, 3, 9), fetched=NOW),
            Reference(n=2, url="notes/journal.md", title="Rollback Journals", fetched=NOW),
        ),
        flagged=(Flagged(text=words["other"], why="no_citation"),),
        log=RunLog(
            "r_7k2m9q4x8d",
            NOW,
            queries=(Query(words["title"], 4),),
            readings=(Reading(url, "ok", NOW, status=200, content_hash="9f2c" * 16),),
        ),
    )


def report_of_only(text, **options):
    """Every word in it that is not the product's own is this text."""
    return full_report(dict.fromkeys(ENGLISH, text) | {"labels": (text,) * 5}, code=text, **options)
