"""The doors to alerts: one service, and the chat commands and HTTP routes that call it."""
