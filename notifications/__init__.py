"""Alerts, their routes, the monitor, and the one outbox with its receipts. See docs/alerts.md."""
