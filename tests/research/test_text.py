import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import Invalid
from research.question import checked_question
from research.text.languages import detect
from research.text.sentences import split_sentences
from research.text.tokens import Tokeniser


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("\ufeff What is\r\n WAL? ", "What is WAL?"), ("灯塔多高", "灯塔多高"), ("x" * 2000, "x" * 2000)],
)
def test_a_question_is_kept_as_one_clean_line(typed, kept):
    assert checked_question(typed) == kept


@pytest.mark.parametrize("typed", ["", "What WAL?", "灯塔高", "hi" + "\u200b" * 20, "?" * 20, "x" * 2001])
def test_a_question_outside_the_limits_is_refused(typed):
    with pytest.raises(Invalid):
        checked_question(typed)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "the Connections", "connected"),
        ("en", "1,000 cafés", "1000 cafe"),
        ("ar", "والمَكتبات", "مكتبة"),
        ("ar", "١٩٠٢", "1902"),
        ("ar", "والتي عندما المنارة", "منارة"),
        ("de", "Häuser", "Haus"),
    ],
)
def test_forms_of_a_word_give_the_same_terms(language, one, other):
    tokeniser = Tokeniser(language)
    assert tokeniser.terms(one) == tokeniser.terms(other) != []


@pytest.mark.parametrize(
    ("question", "code"), [("Welche Farbe trug Voss?", "de"), ("Die casting cost", "en")]
)
def test_one_little_word_tells_the_language_only_if_it_is_long(question, code):
    assert detect(question) == code


def test_identifiers_count_whole_and_in_parts_and_chinese_in_pairs_and_singly():
    terms = Tokeniser("en").terms("SQLITE_MAX_LENGTH C++ 数据库")
    assert terms == ["sqlite_max_length", "sqlite", "max", "length", "c++", "数", "数据", "据", "据库", "库"]
    assert Tokeniser("zh", single_characters=False).terms("数据库") == ["数据", "据库"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. J. Varga built it, e.g. the lamp.", "Version 3.1 followed."],
        ['It says "stop."', "sqlite3_open() then fails."],
        ["Bind the ? Parameter first.", "Why?", "Because."],
        ['Use "ALTER TABLE ... RENAME" here.', "It is written in C.", "This is 4294967294.", "Done."],
        ['"Mrs. Varga" is a story.', '"Go!" is a song.'],
        ["Am 6. Oktober 1902 brannte er.", "Er ist aus dem frühen 19. Jahrhundert.", "Es waren 6.", "Gut."],
        ["灯塔很高。", "渡轮很快。"],
    ],
)
def test_sentences_end_only_where_they_end(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text())
def test_any_text_splits_without_loss_and_gives_no_empty_term(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
    assert all(Tokeniser("ar").terms(text + " ـ"))
