"""Takes one platform from no app to tokens that it has accepted."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from adapters.port import CanDiagnose
from config.clock import Clock
from config.findings import Finding
from config.phrases import say
from config.secrets import Secrets
from gateway import platforms
from gateway.setup.dialogue import Dialogue
from gateway.setup.files import Files
from gateway.setup.guides import Guide

# True of a bot that is half set up, and mended by the guide's next step.
_PREMATURE = ("slack.no_way_in", "discord.in_no_server")


@dataclass(frozen=True)
class Tokens:
    guide: Guide
    dialogue: Dialogue
    files: Files
    clock: Clock

    async def settle(self) -> bool | None:
        """Whether the platform accepts its tokens in the end. None when it is left off."""
        works, title = await self._verdict(), self.guide.title
        if works is None:
            question = say("setup.want_platform", platform=title)
        else:
            question = say("setup.want_other_tokens" if works else "setup.want_mend", platform=title)
        if not await self.dialogue.confirm(question, default=works is False):
            return works
        await self._follow_guide()
        return await self._verdict(only_failures=True)

    async def _follow_guide(self) -> None:
        for number, step in enumerate(self.guide.steps, start=1):
            self.dialogue.tell(say("setup.step", number=number, instruction=step.instruction))
            if text := step.to_copy and step.to_copy(self.files.configuration):
                self.dialogue.show(text)
            if step.secret:
                await self._obtain(step.secret)
                if not self._is_set(step.secret):
                    return

    async def _obtain(self, name: str) -> None:
        if self.files.is_set_elsewhere(name):
            self.dialogue.tell(say("setup.set_elsewhere", name=name))
            return
        prompt = say("setup.paste_or_keep" if self._is_set(name) else "setup.paste_or_skip")
        # Tokens that are yet to be replaced must not fail this one.
        later = self.guide.secrets[self.guide.secrets.index(name) + 1 :]
        while token := await self.dialogue.ask(prompt, partial(_as_pasted, name), hidden=True):
            findings = await self._diagnose({name: token} | dict.fromkeys(later))
            findings = [each for each in findings if each.detail.key not in _PREMATURE]
            if self._report(findings, only_failures=bool(later)):
                self.files.save_secret(name, token)
                self.dialogue.tell(self.files.saved[-1])
                return
            self.dialogue.tell(say("setup.not_saved"))

    async def _verdict(self, *, only_failures: bool = False) -> bool | None:
        if not self._is_set(self.guide.secrets[0]):
            return None
        return self._report(await self._diagnose({}), only_failures=only_failures)

    def _report(self, findings: list[Finding], *, only_failures: bool) -> bool:
        failures = [each for each in findings if each.verdict == "failed"]
        for finding in failures if failures or only_failures else findings:
            self.dialogue.tell(finding.detail)
        return not failures

    async def _diagnose(self, candidates: Mapping[str, str | None]) -> list[Finding]:
        configuration, platform = self.files.configuration, self.guide.platform
        current = {name: configuration.secrets.named(name) for name in Secrets.names()}
        own = {name: value for name, value in current.items() if name.startswith(platform.upper())}
        secrets = Secrets.read({name: value for name, value in {**own, **candidates}.items() if value})
        adapter = platforms.switched_on(replace(configuration, secrets=secrets), self.clock)[platform]
        try:
            assert isinstance(adapter, CanDiagnose)
            # Another service's secret, pasted by mistake, is caught by its shape and sent nowhere.
            shape = await adapter.diagnose((), live=False)
            if any(each.verdict == "failed" and each.detail.key not in _PREMATURE for each in shape):
                return shape
            return await adapter.diagnose((), live=True)
        finally:
            await adapter.stop()

    def _is_set(self, name: str) -> bool:
        return name in self.files.configuration.secrets.names_set()


def _as_pasted(name: str, typed: str) -> str | None:
    """People paste a whole line of an environment file, or of a header."""
    bare = re.sub(rf"^(?:(?:export\s+)?{name}\s*[=:]\s*|(?:Bot|Bearer)\s+)", "", typed, flags=re.IGNORECASE)
    return Secrets.read({name: bare}).named(name)
