from tests.fakes.discord.fake import FakeDiscord

__all__ = ["FakeDiscord"]
