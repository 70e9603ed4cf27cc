"""`/footnotes panel`: a link that signs the sender in."""

from adapters.message import Link, Paragraph
from config.errors import Forbidden
from config.phrases import say
from gateway.chat.turn import Reply, Turn
from gateway.panel import sessions
from gateway.panel.sharing import address_of


def panel(turn: Turn, _words: str) -> Reply:
    server, sender = turn.services.settings.server, turn.inbound.sender
    if not turn.services.people.identify(turn.tx, sender).is_allowed:
        raise Forbidden(say("panel.only_through_a_chat", account=str(sender.account)))
    url = f"{address_of(server)}{sessions.ENTRANCE}{turn.carried(sessions.new_link(turn.tx, sender))}"
    remarks = [] if server.public_url else [say("panel.no_public_url")]
    message = turn.message(say("panel.your_link"), Paragraph((Link(url, url),)), *remarks)
    return Reply(message, for_sender_only=True, has_a_secret=True)
