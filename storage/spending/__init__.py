"""The one ledger of what calls to providers cost, and the reservations that keep them within their caps."""
