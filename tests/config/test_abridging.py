import pytest

from config.abridging import abridged


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("short\n enough", "short enough"),
        ("one two three four", "one two…"),
        ("one two thre", "one two thre"),
        ("a 写前日志允许读者和写者同时工作", "a 写前日志允许读者和…"),
    ],
)
def test_prose_is_cut_between_words_where_it_has_them(text, expected):
    assert abridged(text, 12) == expected
