"""The chats that the fake knows, and who may write in them."""

from dataclasses import dataclass, field

from config.addresses import Address
from tests.fakes.telegram.protocol import ApiError

BOT = {"id": 7000000001, "is_bot": True, "first_name": "Footnotes", "username": "FootnotesBot"}
ANONYMOUS_ADMIN = {"id": 1087968824, "is_bot": True, "first_name": "Group", "username": "GroupAnonymousBot"}


@dataclass
class Chat:
    id: int
    type: str
    title: str = ""
    username: str = ""
    topics: set[int] | None = None
    """None unless it is a forum."""
    status: str = "member"
    """The bot's: member, administrator, restricted, left or kicked. A person who blocks it kicks it."""
    moved_to: int | None = None
    messages: dict[int, dict] = field(default_factory=dict)

    def address(self, topic=None):
        if self.type == "private":
            return Address("telegram", f"@{self.id}")
        return Address("telegram", str(self.id), str(topic) if topic else None)

    def as_json(self):
        optional = {"title": self.title, "username": self.username, "is_forum": self.topics is not None}
        return {"id": self.id, "type": self.type} | {name: value for name, value in optional.items() if value}

    def check_reachable(self):
        if self.moved_to:
            description = "Bad Request: group chat was upgraded to a supergroup chat"
            raise ApiError(400, description, migrate_to_chat_id=self.moved_to)
        if self.status in ("left", "kicked") and self.type != "private":
            raise ApiError(403, f"Forbidden: bot is not a member of the {self.type} chat")

    def check_writable(self, topic=None):
        self.check_reachable()
        if self.status == "kicked":
            raise ApiError(403, "Forbidden: bot was blocked by the user")
        if self.status == "restricted":
            raise ApiError(400, "Bad Request: not enough rights to send text messages to the chat")
        if topic is not None and topic not in (self.topics or ()):
            raise ApiError(400, "Bad Request: message thread not found")

    def passes_on(self, message):
        """Privacy mode: in a group, a bot that is no admin hears only what is meant for it."""
        if self.type == "private" or self.status == "administrator":
            return True
        text = (message.get("text") or message.get("caption") or "").lower()
        is_general_command = text.startswith("/") and "@" not in text.split()[0]
        answers_bot = message.get("reply_to_message", {}).get("from") == BOT
        is_meant = is_general_command or answers_bot or f"@{BOT['username'].lower()}" in text
        return is_meant and self.status not in ("left", "kicked")


def user_json(account):
    return {"id": int(account.user), "is_bot": False, "first_name": f"Person {account.user}"}
