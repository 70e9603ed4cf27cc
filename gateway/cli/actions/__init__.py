"""What each command does. An action returns the exit status."""
