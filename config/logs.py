"""Structured logs on standard error. Every line, a library's too, is redacted on its way out."""

import logging
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from config.redaction import redact
from config.secrets import Secrets

# Their INFO lines are one per request or per tick.
_TALKATIVE = ("aiohttp", "alembic", "apscheduler", "discord", "httpcore", "httpx", "slack_bolt", "slack_sdk")
_learnt_later: set[str] = set()


def redact_too(secrets: Secrets) -> None:
    """For those that come from the database, which opens after the logs do."""
    _learnt_later.update(secrets.values())


def configure_logs(secrets: Secrets, *, level: str, as_json: bool) -> None:
    def redacted(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
        plain = (int, float, type(None))
        known = {*secrets.values(), *_learnt_later}
        return {key: v if isinstance(v, plain) else redact(str(v), known) for key, v in event.items()}

    annotate: list[Processor] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper(fmt="iso")]
    renderer = structlog.processors.JSONRenderer() if as_json else structlog.dev.ConsoleRenderer(colors=False)
    formatting = structlog.stdlib.ProcessorFormatter
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        formatting(
            foreign_pre_chain=annotate,
            processors=[
                formatting.remove_processors_meta,
                structlog.processors.format_exc_info,
                redacted,
                renderer,
            ],
        )
    )
    handler.setLevel(level.upper())  # some libraries lower their own logger's level
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    logging.raiseExceptions = False  # a line that cannot be written would be dumped unredacted
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(max(logging.WARNING, logging.root.level))
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, *annotate, formatting.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
