"""Spending over time, and how runs have ended."""

from aiohttp import web
from pydantic import BaseModel, Field

from config.phrases import say
from gateway.operating import trends
from gateway.operating.trends import OUTCOMES, Spent
from gateway.panel.admin.charts import stacked
from gateway.panel.page import Nav, get
from gateway.panel.visit import Visit

SPANS = (7, 30, 90)


class Span(BaseModel):
    days: int = Field(30, ge=1, le=max(SPANS))


async def _show(visit: Visit) -> web.Response:
    days = await visit.app.database.read(trends.last_days, visit.query(Span).days)
    spent = [each.spent for each in days]
    amounts = [{"spent": each.usd, "reserved": each.reserved_usd} for each in spent]
    return await visit.render(
        "admin/spend.html",
        spans=SPANS,
        days=days,
        spent=spent,
        total=Spent.sum(spent),
        providers=trends.by_provider(days),
        endings={outcome: sum(each.runs[outcome] for each in days) for outcome in OUTCOMES},
        budgets=visit.app.services.settings.budgets,
        money_chart=stacked(
            [(day.day, each) for day, each in zip(days, amounts, strict=True)], least_step=0.01
        ),
        runs_chart=stacked([(each.day, each.runs) for each in days], least_step=1),
    )


PAGES = [get("/panel/spend", _show, "admin", Nav(say("admin.spend"), "chart", "manage"))]
