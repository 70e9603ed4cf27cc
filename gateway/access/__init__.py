"""Who may use the bot, and what each person may see and start. See docs/access.md."""
