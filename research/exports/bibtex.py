"""The references as BibTeX, from the record of each fetch and from nothing that a model says."""

from research.exports.characters import legible
from research.exports.links import link_to
from research.report import Reference, Report

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "@": "{@}",  # some readers begin a new entry at a bare one
    }
)


def to_bibtex(report: Report) -> str:
    """Each key holds the run's id, so that the files of several reports can be used together."""
    return "\n\n".join(_entry(f"{report.log.run_id}-{each.n}", each) for each in report.sources)


def to_bib_file(report: Report) -> str:
    """Never empty, since no chat takes an empty file."""
    return f"% Footnotes {report.log.run_id}\n\n{to_bibtex(report)}".rstrip() + "\n"


def _entry(key: str, source: Reference) -> str:
    paper, link = source.publication, link_to(source)
    fields = {
        "title": _escaped(source.title),
        "author": paper and " and ".join(map(_author, paper.authors)),
        "year": source.published and str(source.published.year),
        "eprint": paper and _escaped(paper.arxiv_id),
        "archivePrefix": paper and "arXiv",
        "primaryClass": paper and _escaped(paper.category or ""),
        "doi": paper and _escaped(paper.doi or "").replace(r"\_", "_"),
        "note": paper and _escaped(paper.journal or ""),
        "url": link,
        "howpublished": None if link else _escaped(source.url),
        "urldate": source.fetched.date().isoformat(),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{lines}}}"


def _author(name: str) -> str:
    """In braces if BibTeX would read it as several people, or as a name in several parts."""
    return f"{{{_escaped(name)}}}" if "," in name or "and" in name.lower().split() else _escaped(name)


def _escaped(text: str) -> str:
    return legible(" ".join(text.split())).translate(_ESCAPES)
