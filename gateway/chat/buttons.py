"""A button carries only a random id. What it does is a row, so it outlives the process."""

from enum import StrEnum
from typing import Literal

from sqlalchemy import bindparam, select

from adapters.message import Button
from config.errors import NotFound
from config.ids import new_id
from config.phrases import Phrase, say
from gateway.chat.tables import buttons
from storage.transactions import Reader, Transaction


class Action(StrEnum):
    CANCEL = "cancel"
    GO_DEEPER = "go_deeper"
    ASK_MORE = "ask_more"
    EXPORT = "export"
    APPROVE_ACCESS = "approve_access"
    DENY_ACCESS = "deny_access"
    START = "start"
    EDIT_PLAN = "edit_plan"
    APPROVE = "approve"
    REVISE = "revise"
    REJECT = "reject"
    RESUME = "resume"
    CRAWL_MORE = "crawl_more"
    ASK_ABOUT_PAGES = "ask_about_pages"
    GET_REPORT = "get_report"
    RESEND = "resend"
    MARK_DELIVERED = "mark_delivered"
    DISMISS = "dismiss"
    TEST_ROUTE = "test_route"
    END_SILENCE = "end_silence"


_STYLES: dict[Action, Literal["primary", "danger"]] = {
    Action.CANCEL: "danger",
    Action.START: "primary",
    Action.APPROVE: "primary",
    Action.REJECT: "danger",
    Action.RESUME: "primary",
    Action.APPROVE_ACCESS: "primary",
    Action.DENY_ACCESS: "danger",
}
_EXISTING = select(buttons.c.id).filter_by(subject=bindparam("subject"), action=bindparam("action"))


def button(
    tx: Transaction, action: Action, subject: str, language: str, *, naming: str | None = None
) -> Button:
    """The same action on the same subject is always the same button. `naming` tells several apart."""
    button_id = tx.value(_EXISTING, subject=subject, action=action)
    if button_id is None:
        button_id = new_id("b", 20)
        tx.insert(buttons, id=button_id, action=action, subject=subject)
    label: Phrase = say(f"chat.button_{action}")
    if naming:
        label = say("common.sentences", first=label, rest=naming)
    return Button(label.render(language), button_id, _STYLES.get(action, "plain"))


def meaning(reader: Reader, button_id: str) -> tuple[Action, str]:
    if row := reader.first(select(buttons).where(buttons.c.id == button_id)):
        return Action(row.action), row.subject
    raise NotFound(say("chat.unknown_button"))
