import json
import logging

import pytest
import structlog

from config.logs import configure_logs
from config.redaction import redact
from config.secrets import Secrets


@pytest.mark.usefixtures("restored_logging")
def test_no_secret_reaches_the_log_from_us_a_library_or_a_traceback(capsys):
    configure_logs(Secrets(footnotes_admin_token="plain-words"), level="info", as_json=True)

    structlog.get_logger().info("asked", headers={"token": "plain-words"})
    try:
        raise ValueError("plain-words")
    except ValueError:
        logging.getLogger("httpx").exception("POST %s", "http://127.0.0.1/bot12:a-b/getMe")

    ours, theirs = map(json.loads, capsys.readouterr().err.splitlines())
    assert ours["headers"] == "{'token': '[redacted]'}"
    assert theirs["event"] == "POST http://127.0.0.1/bot[redacted]/getMe"
    assert theirs["exception"].endswith("ValueError: [redacted]")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("token xoxb-1-abc was refused", "token [redacted] was refused"),
        ("postgresql://footnotes:p@ss@db/footnotes", "postgresql://[redacted]@db/footnotes"),
        ("Authorization: Bearer abcdefgh.ijk", "Authorization: Bearer [redacted]"),
        ("http://127.0.0.1:8470/a@b at 12:30", "http://127.0.0.1:8470/a@b at 12:30"),
    ],
)
def test_secrets_are_known_by_their_shape(text, expected):
    assert redact(text) == expected
