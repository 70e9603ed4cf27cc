"""The generated parts of the manual. `python -m tests.docs.reference` writes them."""

import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer.main
from pydantic_core import to_jsonable_python

from adapters.slack.manifest import manifest
from config.secrets import Secrets
from config.settings import Settings
from config.validation import model_at
from gateway.chat.declarations import COMMANDS, FOR_ADMINS
from gateway.chat.options import OPTIONS
from gateway.cli import cli

DOCS = Path(__file__).parents[2] / "docs"
NOTE = "This page is generated from the code by `python -m tests.docs.reference`."
BOUNDS = {"ge": "at least", "gt": "above", "le": "at most"}
VALUES = {"integer": "N", "switch": "on|off", "text": "…"}


def table(header, rows):
    def line(cells):
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def page(title, *parts):
    return "\n\n".join([f"# {title}", *parts]) + "\n"


def setting_row(name, field):
    default = (
        None if field.is_required() else to_jsonable_python(field.get_default(call_default_factory=True))
    )
    shown = "required" if field.is_required() else "unset" if default is None else f"`{json.dumps(default)}`"
    return f"`{name}`", shown, f"{field.description or ''} {allowed(field)}"


def allowed(field):
    kinds = (field.annotation, *get_args(field.annotation))
    if choices := [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]:
        return f"One of {', '.join(f'`{each}`' for each in choices)}."
    bounds = {key: f"{getattr(m, key):,}" for m in field.metadata for key in BOUNDS if hasattr(m, key)}
    if bounds.keys() == {"ge", "le"}:
        return f"From {bounds['ge']} to {bounds['le']}."
    words = ", ".join(f"{BOUNDS[key]} {number}" for key, number in bounds.items())
    return words and f"{words.capitalize()}."


def section(name, field):
    kind = getattr(field.annotation, "__origin__", None)
    heading = f"[[{name}]]" if kind is tuple else f"[{name}.NAME]" if kind is dict else f"[{name}]"
    fields = model_at(Settings, [name]).model_fields.items()
    rows = [setting_row(*each) for each in sorted(fields, key=lambda each: not each[1].is_required())]
    return f"## `{heading}`\n\n{table(['Key', 'Default', 'Meaning'], rows)}"


def settings_page():
    secrets = ", ".join(f"`{name}`" for name in Secrets.names())
    return page(
        "Settings",
        f"Every key of `footnotes.toml`. [Configuration](configuration.md) says where it goes. {NOTE}",
        *(section(*each) for each in Settings.model_fields.items()),
        f"## Secrets\n\nThese come from the environment, and never from the file: {secrets}.",
    )


def leaves(command, path):
    children = getattr(command, "commands", {})
    if not children or command.invoke_without_command:
        yield path, command
    for name, child in children.items():
        yield from leaves(child, f"{path} {name}")


def command_section(path, command):
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each not in arguments and not each.hidden]
    usage = " ".join([path, *((each.metavar or each.name).upper() for each in arguments)])
    rows = [
        (
            ", ".join(f"`{n}`" for n in o.opts + o.secondary_opts) + (f" {o.metavar}" if o.metavar else ""),
            o.help or "",
        )
        for o in options
    ]
    parts = [f"## `{usage}`", " ".join((command.help or "").split())]
    if path == "footnotes swarm":  # one function declares both
        return "\n\n".join([*parts, "It takes the options of `footnotes research`."])
    return "\n\n".join(parts + [table(["Option", "Meaning"], rows)] * bool(rows))


def cli_page():
    return page(
        "Command line",
        "Results go to standard output, and progress and logs to standard error. The exit status is 0 when "
        "the work is done (a partial result too), 1 when it failed, 2 for a wrong call or configuration, and "
        f"3 when a run waits at a gate. In a clone, `./run` stands for `footnotes`. {NOTE}",
        *(command_section(*each) for each in leaves(typer.main.get_command(cli), "footnotes")),
    )


def as_typed(option):
    if not option.positional:
        return f"{option.name}:{'|'.join(option.choices) or VALUES[option.kind]}"
    word = "|".join(option.choices) or option.name.upper()
    return word if option.required else f"[{word}]"


def is_shown(option):
    """Files are attached, `every` is typed as words, and the options of research have a table."""
    return option.positional or (option.kind != "file" and option.name not in (*OPTIONS, "every"))


def chat_rows(spec, path):
    for each in spec.subcommands:
        yield from chat_rows(each, f"{path} {each.name}")
    if not spec.subcommands:
        words = [as_typed(option) for option in spec.options if is_shown(option)]
        for_admins = path.startswith("/footnotes ") and spec.name in FOR_ADMINS
        yield (
            f"`{' '.join([path, *words])}`",
            spec.description.render(),
            "admins" if for_admins else "members",
        )


def commands_page():
    commands = [row for spec in COMMANDS for row in chat_rows(spec, f"/{spec.name}")]
    options = [
        (f"`{as_typed(each.declared)}`", each.declared.description.render()) for each in OPTIONS.values()
    ]
    return page(
        "Chat commands",
        f"The commands are the same on every platform. [Chat](chat.md) says how they are read, and "
        f"[Watches](watches.md#schedules) how a schedule is written. {NOTE}",
        table(["Command", "Meaning", "For"], commands),
        f"## Options of research and swarms\n\n{table(['Option', 'Meaning'], options)}",
    )


def slack_page():
    block = f"```json\n{json.dumps(manifest(COMMANDS, None), indent=2, ensure_ascii=False)}\n```"
    return re.sub(r"```json\n.*?\n```", lambda _: block, (DOCS / "slack.md").read_text(), count=1, flags=re.S)


PAGES = {
    "settings.md": settings_page,
    "cli.md": cli_page,
    "commands.md": commands_page,
    "slack.md": slack_page,
}

if __name__ == "__main__":
    for name, generate in PAGES.items():
        (DOCS / name).write_text(generate())
