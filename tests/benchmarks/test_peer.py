import pytest

from benchmarks.peer.model import INVENTED_FIGURES, INVENTED_SOURCES, inventions_in
from benchmarks.peer.stage import Call, critical_path
from tests.support.loopback import foreign_host


def test_the_critical_path_is_the_longest_chain_without_its_gaps():
    spans = [(0, 2), (3, 4), (3, 8), (4, 5), (6, 7), (7.5, 9), (10, 11)]
    assert critical_path(Call("page", start, end) for start, end in spans) == 2 + 5 + 1


def test_an_invented_source_counts_even_without_its_link():
    assert inventions_in(f"In {INVENTED_FIGURES[0]} cases, says {INVENTED_SOURCES[0][8:-6]}.") == 2
    assert inventions_in("In 12 cases.") == 0


@pytest.mark.parametrize(
    ("event", "arguments", "host"),
    [
        ("socket.getaddrinfo", (b"a.example", 443), "a.example"),
        ("socket.connect", (None, ("192.0.2.1", 80)), "192.0.2.1"),
        ("socket.connect", (None, ("127.0.0.8", 80)), None),
        ("socket.connect", (None, "/a/socket"), None),
        ("open", ("a.example",), None),
    ],
)
def test_only_other_hosts_are_foreign(event, arguments, host):
    assert foreign_host(event, arguments) == host
