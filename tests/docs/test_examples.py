"""What the manual tells a reader to type or to open is really there."""

import re
import tomllib
from itertools import takewhile

import pytest
import typer.main

from config.loading import load
from config.settings import Settings
from config.validation import model_at
from gateway.chat.dispatch import SUBCOMMANDS
from gateway.cli import cli
from tests.docs.reference import DOCS, leaves

ROOT = DOCS.parent
MANUAL = {page.name: page.read_text() for page in (ROOT / "README.md", *sorted(DOCS.glob("*.md")))}
COMMANDS = dict(leaves(typer.main.get_command(cli), "footnotes"))
PACKAGES = "config|storage|adapters|acquisition|research|notifications|gateway|tests|benchmarks|deploy"
# The vault's, and the one that a recipe would add.
NOT_IN_THE_CLONE = {"research/", "research/ID.md", "acquisition/search/providers/example.py"}
# The recipes add a command and word phrases, whose keys look like settings.
FOR_USERS = {name: text for name, text in MANUAL.items() if name != "architecture.md"}


def found(pattern, pages=MANUAL):
    return [(name, each) for name, text in pages.items() for each in re.findall(pattern, text, re.MULTILINE)]


SETTINGS_FILES = [
    (page, text)
    for page, text in found(r"```toml\n([^`]*)```")
    if not {"task", "targets"} & {*tomllib.loads(text)}
]


@pytest.mark.parametrize(("page", "text"), SETTINGS_FILES, ids=[page for page, _ in SETTINGS_FILES])
def test_an_example_of_settings_loads_as_it_stands(page, text, tmp_path):
    (tmp_path / "footnotes.toml").write_text(text)
    assert load({"FOOTNOTES_HOME": str(tmp_path)}, tmp_path).settings.model_fields_set


def is_a_call(line):
    words = list(takewhile(lambda word: re.fullmatch("[a-z][a-z-]*", word), line.split()))
    paths = (" ".join(words[:count]) for count in range(len(words), 0, -1))
    if not (path := next((each for each in paths if each in COMMANDS), None)):
        return any(each.startswith(f"{' '.join(words)} ") for each in COMMANDS)
    flags = {flag for each in COMMANDS[path].params for flag in (*each.opts, *each.secondary_opts)}
    return set(re.findall(r"(?<![\w-])--[a-z-]+", line)) <= flags | {"--help"}


def test_every_command_line_has_its_command_and_flags():
    calls = found(r"(?:`|^|\$ |\| )(footnotes [a-z][^`#\n]*)")
    assert len(calls) > 100
    assert [(page, line) for page, line in calls if not is_a_call(line)] == []


def test_every_chat_command_exists():
    named = found(r"[`\n]/footnotes(?:@\w+)? ([a-z]+)", FOR_USERS)
    assert {name for _, name in named} == SUBCOMMANDS.keys()


def test_every_setting_that_is_named_exists():
    named = found(rf"`({'|'.join(Settings.model_fields)})\.([a-z]+_[a-z_]*[a-z]|[a-z]{{5,}})[` ]", FOR_USERS)
    missing = {
        f"{section}.{key}"
        for _, (section, key) in named
        if key not in model_at(Settings, [section]).model_fields
    }
    # An event, a slip that is shown on purpose, and a setting of SearXNG's.
    assert missing == {"monitor.failed", "monitor.stall_second", "search.formats"}


def test_every_file_and_module_that_is_named_exists():
    files = found(rf"[` ]((?:{PACKAGES})/[\w/.@-]*)[` \n]")
    modules = [
        (page, name.replace(".", "/")) for page, name in found(r"python -m ((?:tests|benchmarks)[\w.]+)")
    ]
    missing = [
        (page, name)
        for page, name in files + modules
        if not ((ROOT / name).exists() or (ROOT / f"{name}.py").exists() or name in NOT_IN_THE_CLONE)
    ]
    assert min(len(files), len(modules)) > 10
    assert missing == []
