"""From ranked passages to the body of a report."""
