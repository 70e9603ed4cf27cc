"""Checks of what is optional and may cost money: hosted readers, models, and their balances."""

from acquisition.readers import diagnose_readers
from config.findings import Finding
from gateway.doctor.examination import Examination
from research.instructions import Instructions


async def readers(examination: Examination) -> list[Finding]:
    return diagnose_readers((await examination.app()).web.readers)


async def models(examination: Examination) -> list[Finding]:
    return await (await examination.app()).models.diagnose(live=examination.live)


async def instructions(examination: Examination) -> list[Finding]:
    return Instructions(examination.configuration.home).diagnose()


async def balances(examination: Examination) -> list[Finding]:
    return await (await examination.app()).web.balances.diagnose(examination.live)
