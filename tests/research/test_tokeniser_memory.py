import tracemalloc

from research.text import tokens


def test_clauses_without_spaces_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(tokens, "_MOST_REMEMBERED", 600)
    tokeniser = tokens.Tokeniser("zh")
    clauses = ["".join(map(chr, range(first, first + 20))) for first in range(0x4E00, 0x4E00 + 500)]

    tracemalloc.start()
    try:
        counts = {len(tokeniser.terms(clause)) for clause in clauses}
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert counts == {20 + 19}
    assert held < 300_000  # all of them would take five times that
