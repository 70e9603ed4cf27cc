"""`/footnotes token`: a person's own tokens for the API and MCP."""

from config.clock import local_time
from config.errors import Conflict, Invalid
from config.phrases import Phrase, say
from gateway.access.tokens import Token, Tokens
from gateway.chat.grammar import bare_word, first_word
from gateway.chat.turn import Reply, Turn

# Its holder may be allowed through a workspace or a role, and nothing tells us when they leave that.
DAYS = 30


def token(turn: Turn, words: str) -> Reply:
    tokens, (action, rest) = Tokens(turn.services.people), first_word(words)
    if action in ("new", "issue"):
        return _issue(turn, tokens, label=rest)
    if action == "revoke" and rest:
        revoked = tokens.revoke(turn.tx, bare_word(rest), turn.person)
        return turn.reply(say("tokens.revoked", token=revoked.id))
    if action not in ("", "list"):
        raise Invalid(say("tokens.chat_usage"))
    own = [each for each in tokens.visible_to(turn.tx, turn.person) if each.account in turn.person.accounts]
    message = turn.message([_line(turn, each) for each in own], say("tokens.chat_usage"))
    return Reply(message, for_sender_only=True)


def _issue(turn: Turn, tokens: Tokens, label: str) -> Reply:
    """Only an acknowledgement can carry the secret: every other message is stored before it is sent."""
    if turn.inbound.reply != "message" or turn.person.is_operator:
        raise Conflict(
            say(
                "tokens.not_in_this_chat",
                holder="NAME" if turn.person.is_operator else str(turn.person.account),
            )
        )
    issued, secret = tokens.issue(turn.tx, turn.inbound.sender, turn.person, label=label, days=DAYS)
    return turn.reply(say("tokens.yours", secret=secret, days=DAYS, token=issued.id))


def _line(turn: Turn, token: Token) -> Phrase:
    until = local_time(token.expires_at, turn.channel.timezone) if token.expires_at else say("tokens.never")
    return say("tokens.line", token=token.id, label=token.label or "-", until=until)
