"""One HTTP request, bounded in time and size, to an address that was checked."""
