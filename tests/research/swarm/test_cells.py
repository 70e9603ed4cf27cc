import pytest

from acquisition.extraction.reading import read
from research.evidence.passages import Page
from research.evidence.pool import Pool
from research.swarm.cells import Survey
from research.swarm.subjects import Subjects
from research.text.tokens import Tokeniser

THINGS = ("Tarn", "Holm")


def cells(markdown, point="height", things=THINGS, language="en"):
    tokeniser = Tokeniser(language)
    document = read(markdown.encode(), content_type="text/markdown", name="page.md")
    pool = Pool([Page("page.md", document, False, tokeniser)], tokeniser)
    survey = Survey([point], Subjects(things, [point], pool), pool)
    found = {thing: survey.row_of(thing).cells[0] for thing in things}
    assert all(document.text[e.start : e.end] == e.quote for cell in found.values() for e in cell.evidence)
    return {thing: cell.text for thing, cell in found.items() if cell.text}


@pytest.mark.parametrize(
    ("sentence", "about"),
    [
        ("The tower is 41 metres tall.", {"Tarn"}),
        ("Holm is 29 metres tall.", {"Holm"}),
        ("Two towers make up Holm, each 29 metres tall.", {"Holm"}),
        ("Standing 29 metres tall, Holm is the smaller.", {"Holm"}),
        ("Visitors climb a tower that is 41 metres tall.", {"Tarn"}),
        ("Sterling is 20 metres tall. Ships pass Sterling daily.", set()),
        ("Unlike Tarn, Holm is 29 metres tall.", {"Holm"}),
        ("Unlike Holm, the tower is 41 metres tall.", {"Tarn"}),
        ("Unlike Tarn and Holm, Marsh is 20 metres tall.", set()),
        ("Holm is 29 metres tall, which is less than Tarn.", {"Holm"}),
        ("Holm, which was copied from Tarn, is 29 metres tall.", {"Holm"}),
        ("Tarn and Holm are both 30 metres tall.", {"Tarn", "Holm"}),
        ("Tarn is 41 metres tall, whereas Holm is 29.", {"Tarn", "Holm"}),
        ("Holm stands to the north. It is 29 metres tall.", {"Holm"}),
        ("The Marsh lighthouse is 20 metres tall.", set()),
        ("Marsh, the neighbour of Tarn, is 20 metres tall.", set()),
        ("Marsh stands to the north. It is 20 metres tall.", set()),
        ("Tarn is famous for its height.", set()),
        ("Tarn was first lit in 1874.", set()),
    ],
)
def test_on_one_things_page_a_sentence_fills_only_the_cell_of_its_own_subject_and_point(sentence, about):
    assert cells(f"# The Tarn lighthouse\n\n{sentence}").keys() == about


def test_a_heading_outranks_the_title_and_one_that_names_two_things_settles_nothing():
    assert cells("# Tarn\n\n## Holm\n\nThe tower is 29 metres tall.").keys() == {"Holm"}
    assert cells("# Tarn and Holm\n\nThe tower is 29 metres tall.") == {}


@pytest.mark.parametrize(
    ("things", "sentence", "about"),
    [
        (("York", "New York"), "New York has 8 million residents.", {"New York"}),
        (("Python 2", "Python 3"), "Python 3 has 2 million residents.", {"Python 3"}),
        (("the town of tarn", "the town of holm"), "Holm has 900 residents.", {"the town of holm"}),
        (("Bath", "Leeds"), "Bath is a town.\n\nThe bath serves 900 residents.", set()),
        (("C", "C++"), "C++ has 900 residents.", {"C++"}),
    ],
)
def test_names_that_resemble_each_other_or_a_word_are_told_apart(things, sentence, about):
    assert cells(f"# Notes\n\n{sentence}", "population", things).keys() == about


def test_a_name_that_is_also_a_word_needs_its_kind_close_by():
    things, page = ("DELETE", "WAL journal modes"), "# Notes\n\nYou can delete rows.\n\n"
    assert cells(page + "DELETE is fast on an empty table.", "speed", things) == {}
    assert cells(page + "The DELETE journal mode is slow.", "speed", things).keys() == {"DELETE"}


@pytest.mark.parametrize(
    "table",
    [
        "| Name | Height | Lit |\n|-|-|-|\n| Holm | 29 m | 1901 |\n| Tarn | 41 m | 1874 |",
        "| Fact | Holm | Tarn |\n|-|-|-|\n| Lit | 1901 | 1874 |\n| Height | 29 m | 41 m |",
    ],
)
def test_a_sources_own_table_gives_the_value_where_thing_and_point_cross(table):
    assert cells(f"# The Tarn lighthouse\n\n{table}") == {"Tarn": "41 m", "Holm": "29 m"}


@pytest.mark.parametrize(
    ("point", "text", "cell"),
    [
        ("keepers", "Three keepers lived in the Tarn lighthouse.", True),
        ("keeper", "Ada Voss has been the keeper of Tarn since 2020.", True),
        ("height", "Marsh has half the height of Tarn, at 20 metres.", False),
        ("height", "Height: 41 m", True),
        ("height", "Tarn rises 41 m above the reef.", True),
        ("throughput", "Benchmarks show Tarn handling 900 messages per second.", True),
    ],
)
def test_a_point_is_found_however_its_sentence_opens(point, text, cell):
    assert cells(f"# Tarn\n\n{text}", point) == ({"Tarn": text} if cell else {})


def test_a_fact_sheet_is_about_its_page():
    assert cells("# Tarn\n\n| Lit | 1874 |\n|-|-|\n| Height | 41 m |") == {"Tarn": "41 m"}


def test_arabic_names_are_found_under_their_prefixes():
    page = "# مدن\n\nيبلغ عدد سكان القاهرة 10 ملايين.\n\nوبالرياض 7 ملايين نسمة."
    found = cells(page, "السكان", ("القاهرة", "الرياض", "دبي"), "ar")
    assert ("10" in found["القاهرة"], "7" in found["الرياض"], "دبي" in found) == (True, True, False)
