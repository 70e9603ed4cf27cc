"""Addresses that are safe to put in an export, and that lead to the quoted words."""

from urllib.parse import quote, urldefrag

from research.report import Evidence, Reference

_WORDS_AT_EACH_END = 5
_LONGEST_END = 60


def link_to(source: Reference) -> str | None:
    """None for a file. Nothing that could end a Markdown link or an attribute is left unescaped."""
    return quote(source.url, safe="%/:?#&=+,;@~!$*[]") if source.is_on_the_web else None


def link_to_quote(source: Reference, evidence: Evidence) -> str | None:
    """A text fragment, with the section's anchor for browsers that do not know them."""
    if not (link := link_to(source)):
        return None
    # A fragment cannot match across lines or table cells.
    words = evidence.quote.strip().partition("\n")[0].partition(" | ")[0].split()
    ends = [" ".join(words)]
    if len(words) > 2 * _WORDS_AT_EACH_END:
        ends = [" ".join(words[:_WORDS_AT_EACH_END]), " ".join(words[-_WORDS_AT_EACH_END:])]
    elif len(words) == 1:
        ends = [words[0][:_LONGEST_END]]
    fragment = ",".join(quote(end, safe="").replace("-", "%2D") for end in ends)
    return f"{urldefrag(link).url}#{quote(evidence.anchor or '', safe='')}:~:text={fragment}"
