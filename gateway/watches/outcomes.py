"""What comes of a check. The baseline, the message and the alert are committed as the check ends, so once."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from adapters.message import Mention, Message, Paragraph, Text, paragraph_of, spans_of
from adapters.text import shortened
from config.addresses import TERMINAL, Address
from config.ids import RunId
from config.phrases import Phrase, say, verbatim
from gateway.chat.channels import Channels
from gateway.chat.conversations import Conversations
from gateway.chat.root_message import Standing
from gateway.chat.tables import conversations
from gateway.inquiry.answer import answer_blocks
from gateway.inquiry.presenter import report_of
from gateway.inquiry.snapshot import Inquiry
from gateway.runs.presenter import Shown, file_of
from gateway.watches import findings, retention, site, store
from gateway.watches.model import MOST_FAILURES, Watch
from gateway.watches.presenter import SiteCheckPresenter
from gateway.watches.tables import watches
from notifications.alerts import Alerts
from notifications.outbox import Letter, post
from research.exports.html import to_html
from research.exports.markdown import to_markdown
from research.gates import PlanProposal
from research.report import Claim, Report
from storage import destinations
from storage.runs.gates import gates
from storage.runs.model import PARKED, SCHEDULED, Run, Status
from storage.transactions import Reader, Transaction

_LONGEST_SUBJECT = 120


def named(watch: Watch) -> Phrase:
    subject = say(f"watch.subject_{watch.kind}", subject=shortened(watch.subject, _LONGEST_SUBJECT))
    return say("watch.named", watch=watch.id, subject=subject)


def chat_of(reader: Reader, watch: Watch) -> Address:
    return destinations.address_of(reader, watch.destination_id, watch.topic)


@dataclass(frozen=True)
class Outcomes:
    channels: Channels
    conversations: Conversations
    alerts: Alerts

    def announce(self, tx: Transaction, run: Run) -> None:
        """An announcer of `Runs`, to be called after that of the conversations."""
        for watch in store.matching(tx, watches.c.run_id == run.id):
            if run.status in PARKED:
                self._bring_into_the_open(tx, watch, run)
            elif watch.schedule:
                self._check_ended(tx, store.change(tx, watch, run_id=None), run)
            else:
                store.remove(tx, watch)

    def failed(self, tx: Transaction, watch: Watch, why: Phrase) -> None:
        watch = store.change(tx, watch, checked_at=tx.now, failures=watch.failures + 1, last_error=why)
        if watch.failures >= MOST_FAILURES:
            self.pause(tx, watch, say("watch.kept_failing", count=watch.failures, why=why))
        elif watch.kind == "site" and watch.failures == 1 and not watch.baseline_id:
            # Most likely the address is wrong, which should not take five turns to come out.
            self._notify(tx, watch, say("watch.first_pass_failed", named=named(watch), why=why))

    def pause(self, tx: Transaction, watch: Watch, why: Phrase) -> None:
        store.change(tx, watch, due_at=None, last_error=watch.last_error or why)
        self._notify(tx, watch, say("watch.paused", named=named(watch), watch=watch.id, why=why))

    def drop(self, tx: Transaction, watch: Watch, why: Phrase | None = None) -> None:
        retention.let_go(tx, watch.id)
        store.remove(tx, watch)
        if why:
            self._post(tx, watch, "watch.stopped", say("watch.dropped", named=named(watch), why=why), Shown())

    def _bring_into_the_open(self, tx: Transaction, watch: Watch, run: Run) -> None:
        """Someone has to decide, so from here on the check is a run like any other."""
        if watch.schedule and self.conversations.follow(tx, run, chat_of(tx, watch), Standing(tx.now)):
            retention.keep_for_good(tx, run.id)
            self.conversations.announce(tx, run)

    def _check_ended(self, tx: Transaction, watch: Watch, run: Run) -> None:
        if watch.kind == "topic" and Inquiry.of(run).research.plan_gate:
            if not (approved := _approved_options(tx, run)):
                return self.drop(tx, watch, say("watch.not_approved"))
            watch = store.change(tx, watch, request=watch.request | approved)
        if run.status is Status.CANCELLED:
            return retention.let_go(tx, watch.id, only=run.id)
        if run.status is Status.FAILED and run.reason != "no_results":
            retention.let_go(tx, watch.id, only=run.id)
            return self.failed(tx, watch, run.detail or say("status.failed"))
        watch = store.change(tx, watch, checked_at=tx.now, failures=0, last_error=None)
        return (self._site_checked if watch.kind == "site" else self._topic_checked)(tx, watch, run)

    def _site_checked(self, tx: Transaction, watch: Watch, run: Run) -> None:
        news = site.news_of(tx, run)
        assert news
        store.change(tx, watch, baseline_id=run.id, coverage=news.coverage)
        retention.let_go(tx, watch.id, but={run.id, *news.texts_in})
        if watch.baseline_id:
            retention.slim(tx, watch.baseline_id, site.MEMORY)
        if news.is_worth_posting:
            retention.keep_for_a_while(tx, run.id)
            language, in_a_chat = self._readers(tx, watch)
            shown = SiteCheckPresenter().shown(tx, run, language, in_a_chat=in_a_chat)
            self._tell(tx, watch, run, shown, [news.summary] if news.top else [])

    def _topic_checked(self, tx: Transaction, watch: Watch, run: Run) -> None:
        report = report_of(tx, run)
        if not (report and (new := findings.take_new(tx, watch.id, report))):
            return retention.let_go(tx, watch.id)
        retention.keep_for_good(tx, run.id)
        language, in_a_chat = self._readers(tx, watch)
        counted, news = say("watch.new_findings", count=len(new)), _only(new, report)
        blocks = (paragraph_of(counted, language), *answer_blocks(news, language))
        if in_a_chat:
            shown = Shown(blocks, files=(file_of(run, "html", to_html(news, language), name="findings"),))
        else:
            shown = Shown(blocks, in_full=to_markdown(news, language, with_log=False))
        details = [counted, verbatim(shortened(new[0].text, 300))]
        return self._tell(tx, watch, run, shown, details if run.origin == SCHEDULED else [])

    def _tell(self, tx: Transaction, watch: Watch, run: Run, shown: Shown, alert: Sequence[Phrase]) -> None:
        if not _is_followed(tx, watch, run):
            event = "watch.changed" if alert else "watch.started"
            self._post(tx, watch, event, named(watch), shown, run.id)
        if alert:
            self.alerts.watch_changed(tx, run, watch.id, named(watch), *alert)

    def _notify(self, tx: Transaction, watch: Watch, notice: Phrase) -> None:
        language, in_a_chat = self._readers(tx, watch)
        creator = (Mention(watch.creator.account, watch.creator.name), Text(" ")) if in_a_chat else ()
        message = Message((Paragraph((*creator, *spans_of(notice, language))),))
        post(tx, Letter(chat_of(tx, watch), message, "watch.failed"))

    def _post(
        self,
        tx: Transaction,
        watch: Watch,
        event: str,
        headline: Phrase,
        shown: Shown,
        run_id: RunId | None = None,
    ) -> None:
        language, _ = self._readers(tx, watch)
        message = Message((paragraph_of(headline, language), *shown.blocks), in_full=shown.in_full)
        post(tx, Letter(chat_of(tx, watch), message, event, run_id=run_id, files=shown.files))

    def _readers(self, reader: Reader, watch: Watch) -> tuple[str, bool]:
        """Their language, and whether they are in a chat and not at a terminal."""
        language = self.channels.get(reader, watch.destination_id).language
        return language, chat_of(reader, watch).platform != TERMINAL


def _is_followed(reader: Reader, watch: Watch, run: Run) -> bool:
    """The chat has then been given the whole result already."""
    there = (conversations.c.run_id == run.id, conversations.c.destination_id == watch.destination_id)
    return reader.first(select(conversations).where(*there)) is not None


def _approved_options(reader: Reader, run: Run) -> dict[str, object] | None:
    """What later checks take over from the plan that a person approved, if one did."""
    plans = select(gates).where(gates.c.run_id == run.id, gates.c.kind == "plan").order_by(gates.c.opened_at)
    shown = reader.all(plans)
    if not shown or shown[-1].verdict != "approve":
        return None
    was_edited = any(each.verdict == "revise" for each in shown)
    tasks = PlanProposal.model_validate_json(shown[-1].subject).tasks if was_edited else ()
    return {"plan": "off", "topic_seeds": [shortened(task.question, 200) for task in tasks]}


def _only(claims: Sequence[Claim], report: Report) -> Report:
    listed = tuple(claim.model_copy(update={"continues": False, "listed": True}) for claim in claims)
    return report.model_copy(update={"answer": listed, "sections": (), "story": (), "contradictions": ()})
