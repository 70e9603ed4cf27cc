"""`/footnotes panel`: a link that signs the sender in."""

from adapters.message import Link, Paragraph
from config.phrases import say
from gateway.chat.turn import Reply, Turn
from gateway.panel import sessions
from gateway.panel.sharing import address_of


def panel(turn: Turn, _words: str) -> Reply:
    server = turn.services.settings.server
    url = address_of(server) + sessions.invite(turn.tx, turn.inbound.sender)
    remarks = [] if server.public_url else [say("panel.no_public_url")]
    message = turn.message(say("panel.your_link"), Paragraph((Link(url, url),)), *remarks)
    return Reply(message, for_sender_only=True)
