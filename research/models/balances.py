"""What is left to spend on a key. Of the providers of models, only OpenRouter tells."""

import asyncio
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, FiniteFloat, ValidationError

from config.errors import FootnotesError
from config.phrases import say
from config.settings.models import usual_provider
from research.models.endpoints import Endpoints
from storage.providers import Unit

_DEADLINE_SECONDS = 15


class _Key(BaseModel):
    limit_remaining: FiniteFloat | None = None
    """None for a key without a limit, whose account may still run dry."""


class _KeyReply(BaseModel):
    data: _Key


@dataclass
class KeyBalance:
    _endpoints: Endpoints
    name: str
    unit: Unit = "usd"

    async def balance(self) -> float | None:
        url = f"{self._endpoints.configured[self.name].base_url}/key"
        headers = {"Authorization": f"Bearer {self._endpoints.key(self.name)}"}
        try:
            async with asyncio.timeout(_DEADLINE_SECONDS):
                response = await self._endpoints.http.get(url, headers=headers)
            return _KeyReply.model_validate_json(response.raise_for_status().content).data.limit_remaining
        except (httpx.HTTPError, TimeoutError, ValidationError) as error:
            raise FootnotesError(say("models.no_balance", name=self.name)) from error


def balance_sources(endpoints: Endpoints) -> list[KeyBalance]:
    return [
        KeyBalance(endpoints, name)
        for name, endpoint in endpoints.configured.items()
        if "openrouter" in (name, usual_provider(endpoint.base_url)) and endpoints.key(name)
    ]
