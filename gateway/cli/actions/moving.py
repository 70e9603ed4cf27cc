from dataclasses import asdict

from config.phrases import say
from gateway.cli.running import Exit, Shell, action
from gateway.operating.moving import move


@action()
async def move_to_postgres(shell: Shell, *, as_json: bool) -> Exit:
    moved, console = await move(shell.configuration), shell.console
    if as_json:
        console.json(asdict(moved) | {"source": str(moved.source)})
        return Exit.DONE
    console.say(say("moving.done", rows=sum(moved.rows.values()), tables=len(moved.rows)))
    console.say(say("moving.source_stays", file=str(moved.source)))
    for heading, paths in (
        (say("moving.to_carry"), moved.to_carry),
        (say("moving.library_paths"), moved.library_paths),
    ):
        if paths:
            console.say(heading)
            console.text("\n".join(f"  {path}" for path in paths))
    if not shell.configuration.key.exists:
        console.say(say("moving.no_key_yet"))
    return Exit.DONE
