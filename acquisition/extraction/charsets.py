"""Bytes to text in a browser's order: byte-order mark, header, the page's own word, then the evidence."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Browsers read these labels as a wider set, which is what their writers nearly always used.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "utf-16": "utf-16-le",
}
_ALIASES = {"windows-874": "cp874", "windows-31j": "cp932", "windows-949": "cp949", "iso-8859-8-i": "hebrew"}
# Python has more codecs, such as `utf-7` and `unicode_escape`, that no page may choose.
_OF_THE_WEB = re.compile(
    r"utf-8|utf-16-[bl]e|cp\d{3,4}|iso8859-\d+|iso2022_jp|koi8-.|mac-\w+|euc_jp|gb18030|big5\w+"
)
_LATIN = ("cp1252", "cp1250", "mac-roman", "cp850")
_OTHER_SCRIPTS = ("cp1251", "cp1256", "cp1253", "cp1255", "cp874", "koi8-r", "cp866")
_EAST_ASIAN = ("cp932", "euc_jp", "gb18030", "big5", "cp949")

_LABEL = r"""\s*=\s*["']?\s*([\w:.-]{1,40})"""
_IN_HEADER = re.compile("charset" + _LABEL, re.I)
_IN_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|(?:<meta\s[^<>]{0,300}?charset|\A\s*<\?xml[^>]+encoding)" + _LABEL, re.I | re.S
)
_SAMPLE_BYTES = 64 * 1024


def unicode_form(content: bytes) -> str | None:
    """By the byte-order mark, or else by the zero that UTF-16 puts beside every Latin letter."""
    if marked := next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None):
        return marked
    head = content[:1024]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 8 and min(even, odd) <= max(even, odd) / 20:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decode(content: bytes, content_type: str, *, markup: bool = False) -> str:
    """The text, with `\\n` for every kind of line end."""
    header = _IN_HEADER.search(content_type)
    encoding = (
        unicode_form(content)
        or (header and _codec(header[1]))
        or (markup and _declared_inside(content))
        or _detected(content)
    )
    return content.decode(encoding, "replace").lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _codec(label: str) -> str | None:
    label = label.lower().removeprefix("x-")
    try:
        name = codecs.lookup(_ALIASES.get(label, label)).name
    except LookupError:
        return None
    name = _WIDER.get(name, name)
    return name if _OF_THE_WEB.fullmatch(name) else None


def _declared_inside(content: bytes) -> str | None:
    labels = (found[1] for found in _IN_MARKUP.finditer(content[:_SAMPLE_BYTES].decode("latin-1")))
    name = next(filter(None, map(_codec, filter(None, labels))), None)
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    return "utf-8" if name and name.startswith("utf-16") else name


def _detected(content: bytes) -> str:
    as_utf8 = content.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - broken
    if sound >= 2 * broken:
        return "utf-8"
    words = re.findall(rb"[A-Za-z\x80-\xff]+", content)
    sample = b" ".join(word for word in words if not word.isascii())[:_SAMPLE_BYTES]
    in_long_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_long_runs < len(re.findall(rb"[\x80-\xff]", sample)) / 3:
        return min(_LATIN, key=lambda encoding: _oddities(sample.decode(encoding, "replace")))
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    best = from_bytes(sample, cp_isolation=[*_OTHER_SCRIPTS, *_EAST_ASIAN]).best()
    return _codec(best.encoding) or "cp1252" if best else "cp1252"


def _oddities(text: str) -> int:
    """Signs and capitals inside words. Detectors misjudge short Latin texts, which this does not."""
    inside_words = re.finditer(r"(?<=[A-Za-z])[^\0-\x7f’‘´–—…·\xa0\xad](?=[a-z])|(?<=[a-z])[ŽŠŒÀ-Þ‚ˆ]", text)
    return text.count("\ufffd") + sum(not odd[0].islower() for odd in inside_words)
