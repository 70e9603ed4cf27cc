"""One declaration for each operation. Routing, validation, permission and the document all come from it.

    @api("POST", "/runs/{id}/approve", replies.Run, status=202)
    async def approve(call: Call, id: str, body: Decision) -> Json:
        ...

The handler's parameters say what it takes: those of its path, a `query` model, a `body` model or a union
of them, or `uploads`. Its docstring is its summary and its description.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, get_args, get_type_hints

from aiohttp import web
from pydantic import BaseModel

Json = dict[str, Any]
Handler = Callable[..., Awaitable[Json | web.StreamResponse | None]]
# A JSON body's model, or the media types of a body that the handler writes itself, or no body.
Reply = type[BaseModel] | Sequence[str] | None
Audience = Literal["members", "admins"]

H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Handler
    tag: str
    needs: Audience
    reply: Reply
    status: int
    keyed: bool
    """It honours `Idempotency-Key`, which its handler passes on or leaves to `Call.once`."""
    per_minute: int | None
    """How often one member may call it."""
    headers: dict[str, str]
    """Others that it reads, each with its meaning."""
    example: Json | None
    """Of its body."""
    takes: dict[str, Any]

    @property
    def path_names(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def query(self) -> type[BaseModel] | None:
        return self.takes.get("query")

    @property
    def bodies(self) -> tuple[type[BaseModel], ...]:
        body = self.takes.get("body")
        return (get_args(body) or (body,)) if body else ()

    @property
    def takes_uploads(self) -> bool:
        return "uploads" in self.takes


@dataclass
class Operations:
    """Those of one resource."""

    tag: str
    needs: Audience
    declared: list[Operation] = field(default_factory=list)

    def __call__(
        self,
        method: str,
        path: str,
        reply: Reply = None,
        *,
        status: int = 200,
        needs: Audience | None = None,
        keyed: bool = False,
        per_minute: int | None = None,
        headers: dict[str, str] | None = None,
        example: Json | None = None,
    ) -> Callable[[H], H]:
        def add(handler: H) -> H:
            operation = Operation(
                method=method,
                path=path,
                handler=handler,
                tag=self.tag,
                needs=needs or self.needs,
                reply=reply,
                status=status if reply else 204,
                keyed=keyed,
                per_minute=per_minute,
                headers=headers or {},
                example=example,
                takes=get_type_hints(handler),
            )
            self.declared.append(operation)
            return handler

        return add
