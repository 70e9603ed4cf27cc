"""Requests that cost money: their allowance, and the providers' balances. See docs/paid-providers.md."""
