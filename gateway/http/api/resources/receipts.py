"""Listing and settling receipts."""

from datetime import datetime

from gateway.alerts.receipts_json import receipt_json, receipts_json
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Paging
from gateway.http.api.replies import Page
from gateway.shapes import Reply
from notifications.model import State

api = Operations("receipts", needs="admins")


class ReceiptsQuery(Paging):
    run: str | None = None
    route: str | None = None
    state: str | None = None
    """`requested`, `delivered`, `refused`, `uncertain` or `silenced`."""


class PartReceipt(Reply):
    state: State
    is_file: bool
    detail: str | None
    message_id: str | None
    attempts: int


class Receipt(Reply):
    id: str
    route: str
    event: str
    run: str | None
    alert: str | None
    to: str
    state: State
    """Only `delivered` says that the platform accepted it."""
    detail: str | None
    message_ids: list[str]
    parts: list[PartReceipt]
    settled_by: str | None
    """The person who resent it, marked it delivered or dismissed it."""
    created_at: datetime
    settled_at: datetime | None


@api("GET", "/receipts", Page[Receipt])
async def list_receipts(call: Call, query: ReceiptsQuery) -> Json:
    """List what became of each message."""
    return await call.database.read(receipts_json, **query.model_dump())


@api("GET", "/receipts/{id}", Receipt)
async def get_receipt(call: Call, id: str) -> Json:
    """Read a receipt."""
    return await call.database.read(receipt_json, id)


@api("POST", "/receipts/{id}/resend", Receipt, status=202, keyed=True)
async def resend(call: Call, id: str) -> Json:
    """Send an uncertain or refused message again.

    The reply is the receipt of the copy.
    """
    copy = await call.once(lambda tx: {"id": call.services.alerting.resend(tx, id, call.person)})
    return await get_receipt(call, copy["id"])


@api("POST", "/receipts/{id}/mark-delivered", Receipt)
async def mark_delivered(call: Call, id: str) -> Json:
    """Say that an uncertain message did arrive."""
    await call.database.write(call.services.alerting.mark_delivered, id, call.person)
    return await get_receipt(call, id)


@api("POST", "/receipts/{id}/dismiss", Receipt)
async def dismiss(call: Call, id: str) -> Json:
    """End the warning about an uncertain or refused message, and leave it unsent."""
    await call.database.write(call.services.alerting.dismiss, id, call.person)
    return await get_receipt(call, id)
