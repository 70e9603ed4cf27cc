from tests.fakes.slack.server import FakeSlack
from tests.fakes.slack.workspace import error

__all__ = ["FakeSlack", "error"]
