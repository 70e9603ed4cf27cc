from acquisition.documents import Block
from tests.acquisition.extraction.samples import document
from tests.support.shared_data import sqlite_doc

SITE = sqlite_doc()


def read(path):
    return document((SITE / path).read_bytes(), f"https://sqlite.example/{path}")


def test_a_real_page_has_its_headings_and_no_menu():
    result = read("wal.html")
    assert result.title == "Write-Ahead Logging"
    assert result.blocks[0] == Block("heading", result.title, level=1)
    assert "Choose any three" not in result.text
    assert [block.kind for block in result.blocks if block.text == "2.1. Checkpointing"] == ["heading"]


def test_a_real_release_log_keeps_its_list():
    assert "Added built-in SQL math functions()" in read("releaselog/3_35_0.html").text


def test_a_real_definition_list_keeps_terms_with_their_definitions():
    assert "SQLITE_LIMIT_LENGTH: The maximum size of any string" in read("c3ref/c_limit_attached.html").text
