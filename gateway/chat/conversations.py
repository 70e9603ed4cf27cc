"""A run's messages in each chat that follows it: one root that is edited, and the result under it."""

from dataclasses import dataclass, replace

from sqlalchemy import bindparam, select

from adapters.message import Link, Mention, Message, Paragraph, Text, paragraph_of, spans_of
from adapters.text import shortened
from config.addresses import TERMINAL, Address
from config.ids import DeliveryId, DestinationId
from config.phrases import Phrase, say
from config.settings.gateway import ServerSettings
from gateway.chat.buttons import Action, button
from gateway.chat.channels import Channels
from gateway.chat.root_message import Standing, bare_root_message, root_message
from gateway.chat.tables import conversations
from gateway.panel.sharing import unsigned_link
from gateway.presenters import presenter_of
from gateway.runs.presenter import Shown
from gateway.runs.reports import exported
from notifications.outbox import Fallback, Letter, post, revise
from storage import destinations
from storage.runs import gates, queries
from storage.runs.model import ENDED, Run, Status
from storage.transactions import Transaction

_FOLLOWERS = select(conversations).where(conversations.c.run_id == bindparam("run"))


@dataclass(frozen=True)
class _Follower:
    to: Address
    language: str
    is_where_asked: bool
    link: str | None
    """To the run's report in the panel."""
    root: DeliveryId | None = None

    def may_read(self, run: Run) -> bool:
        return self.is_where_asked or not run.private

    def fallback(self, run: Run) -> Fallback | None:
        if not self.is_where_asked or self.to == run.asker.direct:
            return None
        return Fallback(run.asker.direct, paragraph_of(say("chat.could_not_post"), self.language))


class Conversations:
    def __init__(self, channels: Channels, server: ServerSettings) -> None:
        self._channels = channels
        self._server = server

    def follow(
        self, tx: Transaction, run: Run, chat: Address, standing: Standing, thread: str | None = None
    ) -> bool:
        """Post the run's root in a chat: where it was asked, or one that watches. False if it is there."""
        destination = destinations.ensure(tx, chat)
        if any(row.destination_id == destination for row in tx.all(_FOLLOWERS, run=run.id)):
            return False
        follower = self._follower(tx, run, destination, chat.topic)
        message, fallback = _root(tx, run, standing, follower), follower.fallback(run)
        root = post(
            tx, Letter(follower.to, message, "run.started", run_id=run.id, thread=thread, fallback=fallback)
        )
        tx.insert(conversations, run_id=run.id, destination_id=destination, topic=chat.topic, root=root)
        return True

    def show_progress(self, tx: Transaction, run: Run, standing: Standing) -> None:
        for follower in self._followers(tx, run):
            assert follower.root
            revise(tx, follower.root, _root(tx, run, standing, follower))

    def announce(self, tx: Transaction, run: Run) -> None:
        """Called in the transaction in which a run ends, or comes to wait for a person."""
        self.show_progress(tx, run, Standing(tx.now, workers=tuple(queries.children(tx, run.id))))
        for each in self._followers(tx, run):
            if each.is_where_asked or (run.status in ENDED and each.may_read(run)):
                _post_outcome(tx, run, each, _headline(run))

    def remind(self, tx: Transaction, run: Run) -> None:
        for each in self._followers(tx, run):
            if each.is_where_asked:
                _post_outcome(tx, run, each, say("gate.reminder", run=run.id, question=_question(run)))

    def show_again(self, tx: Transaction, run: Run, to: Address, language: str, thread: str | None) -> None:
        """For a chat that may see the run. It mentions nobody."""
        follower = _Follower(to, language, is_where_asked=False, link=unsigned_link(self._server, run.id))
        if composed := _outcome(tx, run, follower, _headline(run)):
            message, shown = composed
            post(tx, Letter(to, message, "run.shown", run_id=run.id, files=shown.files, thread=thread))

    def _followers(self, tx: Transaction, run: Run) -> list[_Follower]:
        rows = tx.all(_FOLLOWERS, run=run.id)
        return [
            replace(self._follower(tx, run, row.destination_id, row.topic), root=row.root) for row in rows
        ]

    def _follower(
        self, tx: Transaction, run: Run, destination: DestinationId, topic: str | None
    ) -> _Follower:
        language = self._channels.get(tx, destination).language
        is_where_asked = (destination, topic) == (run.destination_id, run.topic)
        to = destinations.address_of(tx, destination, topic)
        return _Follower(to, language, is_where_asked, unsigned_link(self._server, run.id))


def _post_outcome(tx: Transaction, run: Run, follower: _Follower, headline: Phrase) -> None:
    if composed := _outcome(tx, run, follower, headline):
        message, shown = composed
        if not follower.is_where_asked:  # its buttons would lead to a run that is not this chat's
            message = replace(message, buttons=())
        letter = Letter(follower.to, message, f"run.{run.status}", run_id=run.id, files=shown.files)
        post(tx, replace(letter, under=follower.root, fallback=follower.fallback(run)))


def _outcome(
    tx: Transaction, run: Run, follower: _Follower, headline: Phrase
) -> tuple[Message, Shown] | None:
    language, in_a_chat = follower.language, follower.to.platform != TERMINAL
    shown = presenter_of(run).shown(tx, run, language, in_a_chat=in_a_chat)
    if shown is None:
        return None
    if shown.exported_as:
        shown = replace(shown, files=(exported(tx, run.id, shown.exported_as, language), *shown.files))
    if shown.exported_as and follower.link and run.status is not Status.FAILED:
        link = Link(say("panel.read_in_browser").render(language), follower.link)
        shown = replace(shown, blocks=(*shown.blocks, Paragraph((link,))))
    mention = (Mention(run.asker, run.asker_name), Text(" ")) if in_a_chat and follower.is_where_asked else ()
    opening = [Paragraph((*mention, *spans_of(headline, language)))]
    opening += [paragraph_of(run.detail, language)] if run.detail else []
    actions = (Action.RESUME, Action.CANCEL) if run.status is Status.INTERRUPTED else shown.actions
    # A gate's buttons are for this showing alone. Cancel is the run's own.
    gate = gates.undecided(tx, run.id) if run.status is Status.WAITING else None
    subject = f"{run.id} {gate.key}" if gate else run.id
    buttons = tuple(
        button(tx, each, run.id if each is Action.CANCEL else subject, language) for each in actions
    )
    return Message((*opening, *shown.blocks), buttons, shown.in_full), shown


def _headline(run: Run) -> Phrase:
    return say(f"chat.result_{run.status}", question=_question(run), run=run.id, by=run.cancelled_by or "")


def _question(run: Run) -> str:
    return shortened(run.question, 200)


def _root(tx: Transaction, run: Run, standing: Standing, follower: _Follower) -> Message:
    if not follower.may_read(run):
        return bare_root_message(run, follower.language)
    can_cancel = follower.is_where_asked and run.status in (Status.QUEUED, Status.RUNNING)
    cancel = button(tx, Action.CANCEL, run.id, follower.language) if can_cancel else None
    return root_message(run, standing, follower.language, cancel)
