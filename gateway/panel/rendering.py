"""Templates and static files.

A template sees `visit`, the macros of ui.html as `ui`, and `t("area.key", …)`. A `Phrase` is printed in
the reader's language. The filters are the formats of `Wording`.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from config.abridging import abridged
from config.phrases import Phrase
from gateway.panel.forms import Forms
from gateway.panel.wording import host_of

if TYPE_CHECKING:
    from gateway.panel.visit import Visit

TEMPLATES = Path(__file__).with_name("templates")
STATIC = Path(__file__).with_name("static")
_FORMATS = ("number", "money", "size", "duration", "day", "moment", "ago")


def render(visit: "Visit", template: str, **values: object) -> str:
    shared = {"visit": visit, "t": visit.wording.t, "forms": Forms(visit.refusal)}
    ui = _environment().get_template("ui.html").make_module(shared)
    return _environment().get_template(template).render(shared | values, ui=ui)


@cache
def static_files() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in STATIC.iterdir() if path.is_file()}


@cache
def static_url(name: str) -> str:
    """It changes with the content, so a browser may keep the file for good."""
    return f"/panel/static/{name}?v={hashlib.sha256(static_files()[name]).hexdigest()[:10]}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_worded,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["static"] = static_url
    environment.filters |= {name: _format(name) for name in _FORMATS}
    environment.filters |= {"host": host_of, "abridged": abridged}
    return environment


@pass_context
def _worded(context: Context, value: object) -> object:
    if isinstance(value, Phrase):
        return context["visit"].wording.phrase(value)
    return "" if value is None else value


def _format(name: str) -> Callable[..., Any]:
    return pass_context(lambda context, value: getattr(context["visit"].wording, name)(value))
