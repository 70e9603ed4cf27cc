"""One handler for each command and button. Each runs inside the transaction that stores its event."""
