"""Settings, secrets, phrases, logs, the clock and ids: what every other package shares."""
