"""A run's messages in the chat where it was asked: one root that is edited, and the result under it."""

from sqlalchemy import select

from adapters.inbound import Place
from adapters.message import Message, paragraph_of
from config.addresses import TERMINAL, Address
from config.ids import DeliveryId
from config.phrases import say
from gateway.chat.buttons import Action, button
from gateway.chat.channels import Channels
from gateway.chat.tables import conversations
from gateway.chat.views.progress import Standing, root_message
from gateway.chat.views.result import result_message
from gateway.runs.continuing import can_go_deeper
from gateway.runs.reports import report_file, report_of
from gateway.runs.snapshot import Snapshot
from notifications.outbox import Fallback, Letter, post, revise
from storage import destinations
from storage.runs.model import Run, Status
from storage.transactions import Transaction


class Conversations:
    def __init__(self, channels: Channels) -> None:
        self._channels = channels

    def open(self, tx: Transaction, run: Run, place: Place, standing: Standing, language: str) -> None:
        message = _root(tx, run, standing, language)
        fallback = None if place.audience == "direct" else _to_the_asker(run, place.address, language)
        letter = Letter(
            place.address, message, "run.started", run_id=run.id, thread=place.thread, fallback=fallback
        )
        tx.insert(conversations, run_id=run.id, root=post(tx, letter))

    def show_progress(self, tx: Transaction, run: Run, standing: Standing) -> None:
        if found := self._whereabouts(tx, run):
            root, _, language = found
            revise(tx, root, _root(tx, run, standing, language))

    def close(self, tx: Transaction, run: Run) -> None:
        """Called in the transaction that ends the run."""
        if not (found := self._whereabouts(tx, run)):
            return
        root, address, language = found
        revise(tx, root, _root(tx, run, Standing(tx.now), language))
        post_result(tx, run, address, language, under=root)

    def _whereabouts(self, tx: Transaction, run: Run) -> tuple[DeliveryId, Address, str] | None:
        root = tx.value(select(conversations.c.root).where(conversations.c.run_id == run.id))
        if root is None or run.destination_id is None:
            return None
        address = destinations.address_of(tx, run.destination_id, run.topic)
        return root, address, self._channels.get(tx, run.destination_id).language


def post_result(
    tx: Transaction,
    run: Run,
    to: Address,
    language: str,
    *,
    under: DeliveryId | None = None,
    thread: str | None = None,
) -> None:
    """`under` is the run's root. Without it, this shows the result again, and mentions nobody."""
    report = report_of(tx, run)
    actions = []
    if report and run.status is not Status.FAILED:
        actions = [*([Action.GO_DEEPER] if can_go_deeper(run) else []), Action.ASK_MORE, Action.EXPORT]
    buttons = tuple(button(tx, action, run.id, language) for action in actions)
    in_a_chat = to.platform != TERMINAL
    letter = Letter(
        to,
        result_message(
            run, report, language, buttons, mention=in_a_chat and bool(under), in_full=not in_a_chat
        ),
        f"run.{run.status}" if under else "run.shown",
        run_id=run.id,
        files=(report_file(run, report, Snapshot.of(run).format, language),) if report and in_a_chat else (),
        thread=thread,
        under=under,
        fallback=_to_the_asker(run, to, language) if under else None,
    )
    post(tx, letter)


def _root(tx: Transaction, run: Run, standing: Standing, language: str) -> Message:
    can_cancel = run.status in (Status.QUEUED, Status.RUNNING)
    return root_message(
        run, standing, language, button(tx, Action.CANCEL, run.id, language) if can_cancel else None
    )


def _to_the_asker(run: Run, address: Address, language: str) -> Fallback | None:
    if address == run.asker.direct:
        return None
    return Fallback(run.asker.direct, paragraph_of(say("chat.could_not_post"), language))
