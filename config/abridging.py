"""Cuts prose short for a title, a summary or an excerpt."""


def abridged(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words unless that would lose half of it."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    return f"{text[: space if space > 0 else limit - 1]}…"
