import pytest

from research.authoring.manuscript import Manuscript


@pytest.mark.parametrize(
    "marked", ["[1][2].", "[1, 2].", "(Source 1, 2).", ". (sources: 1-2)", "[Passage 1] [^2].", "【1】【2】."]
)
def test_a_citation_is_read_in_each_form_that_models_write(marked):
    [statement] = Manuscript.read(f"The tower is tall {marked}".replace(" .", ".")).statements
    assert (statement.text, statement.cites) == ("The tower is tall.", (1, 2))


def test_a_number_in_round_brackets_is_no_citation():
    [statement] = Manuscript.read("The tower has keepers (3) [1].").statements
    assert (statement.text, statement.cites) == ("The tower has keepers (3).", (1,))
