"""`/footnotes project`: members see the settings of this channel's project, and admins change them."""

from config.phrases import say
from gateway.chat.turn import Reply, Turn
from gateway.libraries import access
from gateway.projects import service
from gateway.projects.options import Options, read_changes


def project(turn: Turn, words: str) -> Reply:
    name, readers = turn.channel.project, turn.readers_of_the_reply
    if changes := read_changes(words.removeprefix("set ")):
        service.change(turn.tx, name, changes, turn.person, turn.services.settings)
    readable, typed = access.names(turn.tx, readers), service.options_of(turn.tx, name).typed
    shown = Options(
        {key: each for key, each in typed.items() if key != "library" or each.lower() in readable}
    )
    libraries = [each.name for each in access.visible(turn.tx, readers) if each.project == name]
    return turn.reply(
        say("project.of_this_chat", name=name),
        say("project.settings", options=str(shown)) if shown.typed else say("project.no_settings"),
        *([say("project.libraries", names=", ".join(libraries))] if libraries else []),
    )
