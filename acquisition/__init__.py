"""Every request to the web: policy, search, fetching and extraction. See docs/architecture.md."""
