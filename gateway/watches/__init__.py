"""Chats that follow a run, all crawls, a site or a topic. See docs/watches.md."""
