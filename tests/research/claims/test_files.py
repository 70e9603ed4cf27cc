import json

import pytest

from config.errors import Invalid
from research.claims.files import read_claims, read_labelled

RECORDS = [{"id": 7, "claim": "Café\u2028one", "passage": "p"}, {"id": "b", "claim": "二", "passage": "q"}]
LINES = [json.dumps(each, ensure_ascii=False) for each in RECORDS]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "claims.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / "claims.jsonl")

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\r\n\r\n".join(LINES) + "\r\n ",
        "\r".join(LINES),
        "\n".join(["```jsonl", "# a note", *LINES, "```"]),
        json.dumps(RECORDS, indent=2),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, text, encoding):
    entries = read_claims(saved(text.encode(encoding)))
    assert [(each.id, each.pair.claim) for each in entries] == [(7, "Café\u2028one"), ("b", "二")]


def test_a_claim_without_an_id_goes_by_its_line(saved):
    [entry] = read_claims(saved('\n\n{"Claim": "c", "passage": ["p", "q"]}'))
    assert (entry.id, entry.pair.passages) == (3, ["p", "q"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"claim": "c", "passage": "p"', "not a JSON object"),
        (b"claim,passage", "not a JSON object"),
        (b'{"claim": ' + b"[" * 100_000, "not a JSON object"),
        (b'{"claim": " ", "passage": "p"}', "`claim` is missing"),
        (b'{"claim": "c", "passage": 4}', "`passage` is missing"),
        (b'{"claim": "%b", "passage": "p"}' % (b"c" * 2001), "longer than 2,000"),
        (b'{"claim": "caf\xe9", "passage": "p"}', "Save the file as UTF-8"),
    ],
    ids=range(7),
)
def test_a_fault_is_named_with_its_line(saved, line, cause):
    with pytest.raises(Invalid) as raised:
        read_claims(saved(LINES[0].encode() + b"\r\n\r\n" + line))
    assert "line 3" in raised.value.phrase.render()
    assert cause in raised.value.phrase.render()


def labelled(*labels):
    return "\n".join(json.dumps({"claim": "c", "passage": "p", "supported": each}) for each in labels)


def test_labels_are_read_as_people_write_them(saved):
    rows = read_labelled(saved(labelled(True, "FALSE", 1, 0, "yes")))
    assert [row.supported for row in rows] == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [(labelled(True, "maybe"), "line 2"), (labelled(True, True), "only one label"), ("[]", "no claims")],
)
def test_a_file_that_cannot_measure_anything_is_refused(saved, text, cause):
    with pytest.raises(Invalid) as raised:
        read_labelled(saved(text))
    assert cause in raised.value.phrase.render()
