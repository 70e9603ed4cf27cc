"""A report as one HTML file that needs no script and makes no request."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from config.phrases import say
from research.exports import wording
from research.exports.bibtex import to_bibtex
from research.exports.characters import legible
from research.exports.links import link_to, link_to_quote
from research.report import Report, paragraphs

if TYPE_CHECKING:
    from jinja2 import Template


def to_html(report: Report, language: str | None = None) -> str:
    language = wording.own_language(report, language)
    direction = "rtl" if language == "ar" else "ltr"
    return legible(_template().render(report=report, language=language, direction=direction)).lstrip()


@cache
def _template() -> "Template":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # most commands render no HTML

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        say=say,
        to_bibtex=to_bibtex,
        wording=wording,
        paragraphs=paragraphs,
        link_to=link_to,
        link_to_quote=link_to_quote,
    )
    return environment.get_template("report.html")
