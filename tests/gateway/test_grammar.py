import pytest
from hypothesis import given
from hypothesis import strategies as st

from config.errors import Invalid
from gateway.chat import plain_words
from gateway.chat.grammar import read_research
from gateway.inquiry.links import links_in
from gateway.inquiry.request import ResearchRequest


def read(text, **collected):
    return read_research(text, collected, ["manual"])


@pytest.mark.parametrize(
    "typed",
    [
        "deep What's a receipt? in:manual",
        "DEEP What’s a receipt? In:Manual",
        "in:manual comprehensive What's a receipt?",
        "deep: What's a\u00a0receipt in:manual?",
        "deep “What’s a receipt?” in:“manual”",
        "\u200fdeep\nWhat's a receipt?\nin: manual",
        "deep What's in:manual a receipt?",
    ],
)
def test_a_command_means_the_same_however_it_was_typed(typed):
    request = ResearchRequest.read(read(typed))
    assert (request.depth, request.question, request.library) == ("deep", "What's a receipt?", "manual")


@pytest.mark.parametrize(
    "question",
    [
        "When does C++ std::vector reallocate?",
        "What does https://example.org/a?time:5&in:b say?",
        "Is time::now monotonic in Rust?",
        "What does file:data.db?mode=ro do?",
        "Why import node:fs with size:5 set?",
        "Explain `site:example.org` as an operator",
        'What does "in:inbox" mean in Gmail?',
        "Topics I am interested in: cats and dogs",
        "Deer population in Texas since 1990",
        "keep alive headers in HTTP",
        "What does ping --time 5s or rounds=3 do?",
    ],
)
def test_what_only_looks_like_an_option_stays_in_the_question(question):
    assert read(question) == {"question": question}


def test_every_option_reaches_the_request():
    typed = (
        "fast Why is WAL quick? site:https://SQLite.org/wal sources:5 lang:pt-BR rounds:2 time:1h30m thin:on"
    )
    request = ResearchRequest.read(read(f'{typed} files:"a b.md",c.md format:Markdown', provider="bing"))
    assert request.model_dump(exclude_defaults=True) == {
        "question": "Why is WAL quick?",
        "depth": "brief",
        "site": "sqlite.org",
        "max_sources": 5,
        "language": "pt",
        "max_rounds": 2,
        "time_limit": 5400,
        "allow_thin": True,
        "files": ("a b.md", "c.md"),
        "format": "md",
        "provider": "bing",
    }


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Why is WAL quick? sorces:5", "Did you mean `sources:5`?"),
        ("Why is WAL quick? inn:manual", "Did you mean `in:manual`?"),
        ("Why is WAL quick? library:manual", "Did you mean `in:manual`?"),
        ("Why is WAL quick? stie:sqlite.org", "Did you mean `site:sqlite.org`?"),
        ("Why is WAL quick? sources=5", "Did you mean `sources:5`?"),
        ("deep —site sqlite.org Why is WAL quick?", "Did you mean `site:sqlite.org`?"),
        ("depp Why is WAL quick?", "Did you mean `/research deep`?"),
        ("Why is WAL quick? sources:many", "`sources`: `many` is not a whole number"),
        ("Why is WAL quick? sources:0", "it must be 1 or more"),
        ("Why is WAL quick? time:soon", "`soon` is not a length of time"),
        ("Why is WAL quick? time:25h", "86400 or less"),
        ("Why is WAL quick? lang:klingon", "not a language code"),
        ("Why is WAL quick? sources:5 sources:6", "given twice"),
        ("deep Why?", "at least 10 characters"),
        ("Why " * 3000, "longer than 8000 characters"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_slip_gets_its_cause_and_the_nearest_right_form(typed, expected):
    with pytest.raises(Invalid) as refusal:
        ResearchRequest.read(read(typed))
    assert expected in str(refusal.value)


@given(
    st.lists(
        st.sampled_from(["in:", "time:", "files:", "site:", '"', "'", "`", " ", "[", ":"])
        | st.text(max_size=6)
    )
)
def test_any_text_is_read_or_refused_in_words(pieces):
    try:
        outcome = ResearchRequest.read(read("".join(pieces))).question
    except Invalid as refusal:
        outcome = str(refusal)
    assert outcome.strip()


def test_a_link_ends_before_the_sentences_punctuation():
    text = "See https://a.example/x_(y), (or https://b.example/z). And https://a.example/x_(y)?"
    assert links_in(text) == ("https://a.example/x_(y)", "https://b.example/z")


@pytest.mark.parametrize(
    "typed",
    [
        "Deep. Why is WAL quick? sources:5",
        "*deep* Why is WAL quick? sources:٥",
        "Why is WAL quick? sources:5، depth:deep",
        "--depth deep Why is WAL quick? sources:«5»",
        "\u061cمعمق Why is WAL quick? \u202asources:5\u202c",
    ],
)
def test_an_arabic_keyboard_and_a_phones_habits_change_nothing(typed):
    assert read(typed) == {"question": "Why is WAL quick?", "depth": "deep", "sources": "5"}


def test_inches_open_no_quotation():
    assert read('Is 27" better sources:3 than 32" wide?') == {
        "question": 'Is 27" better than 32" wide?',
        "sources": "3",
    }


@pytest.mark.parametrize(
    ("said", "command"),
    [
        ("Research the Tarn light thoroughly.", "deep the Tarn light."),
        ("Thoroughly research the Tarn light", "deep the Tarn light"),
        ("research the Tarn light in depth sources:5", "deep the Tarn light sources:5"),
        ("Please do some deep research on the Tarn light", "deep the Tarn light"),
        ("Do some research on the Tarn light", "balanced the Tarn light"),
        ("research why the wreck is so deeply buried", "balanced why the wreck is so deeply buried"),
        ("أبحث عن تاريخ المنارة بعمق", "deep تاريخ المنارة"),
        ("ابحث بعمق عن تاريخ المنارة", "deep تاريخ المنارة"),
        ("Research shows that coffee is bad. Is it?", None),
    ],
)
def test_research_is_asked_for_in_plain_words(said, command):
    assert plain_words.research_asked_in(said) == command


@pytest.mark.parametrize("said", ["Thanks, and who built it?", "Who is Thanos?", "شكرا، ومن بناها؟"])
def test_a_question_after_thanks_is_a_question(said):
    assert not plain_words.is_courtesy(said)


def test_an_address_that_is_sent_without_its_scheme_is_a_link():
    assert plain_words.with_scheme("sqlite.org/wal.html") == "https://sqlite.org/wal.html"
    assert plain_words.with_scheme("Is node.js/deno quick?") == "Is node.js/deno quick?"


def test_an_empty_value_is_called_empty():
    with pytest.raises(Invalid, match="`model`: it is empty"):
        ResearchRequest.read({"question": "Why is WAL quick?", "model": " "})


@pytest.mark.parametrize("label", ["", "|the tide tables"])
def test_a_link_in_slacks_markup_is_its_address_on_any_platform(label):
    typed = f"What does <https://sea.example/t?a=1&amp;b=2{label}> say of &amp; and <b>?"
    question = read_research(typed, {}, [])["question"]
    assert question == "What does https://sea.example/t?a=1&b=2 say of &amp; and <b>?"
