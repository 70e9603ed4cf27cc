import os
import sys
from pathlib import Path

from adapters.terminal.keyboard import lines
from config.clock import SystemClock
from gateway.cli.running import Exit, Shell, action
from gateway.setup.dialogue import Dialogue
from gateway.setup.files import Files
from gateway.setup.guides import slack_manifest


@action(log_level="critical")  # the adapters would log each wrong token, between question and answer
async def init(shell: Shell) -> Exit:
    from gateway.setup.walk import walk_through  # slow to import, and the manifest does without it

    is_typed = sys.stdin is not None and sys.stdin.isatty()
    dialogue = Dialogue(lines(), sys.stdout, shell.console.language, is_typed=is_typed)
    went_well = await walk_through(dialogue, Files(os.environ, Path.cwd()), SystemClock())
    return Exit.DONE if went_well else Exit.FAILED


@action()
async def print_manifest(shell: Shell) -> Exit:
    shell.console.text(slack_manifest(shell.configuration))
    return Exit.DONE
