"""What calls to search providers and hosted readers share. See docs/paid-providers.md."""
