"""The references as BibTeX, from the record of each fetch and from nothing that a model says."""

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
    }
)


def to_bibtex(report: Report) -> str:
    return "\n\n".join(map(_entry, report.sources))


def _entry(source: Reference) -> str:
    paper = source.publication
    fields = {
        "title": _escaped(source.title),
        "author": paper and " and ".join(map(_escaped, paper.authors)),
        "year": source.published and str(source.published.year),
        "eprint": paper and _escaped(paper.arxiv_id),
        "archivePrefix": paper and "arXiv",
        "primaryClass": paper and _escaped(paper.category or ""),
        "doi": paper and _escaped(paper.doi or "").replace(r"\_", "_"),
        "note": paper and _escaped(paper.journal or ""),
        "url": link_to(source),
        "urldate": source.fetched.date().isoformat(),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{source{source.n},\n{lines}}}"


def _escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)
