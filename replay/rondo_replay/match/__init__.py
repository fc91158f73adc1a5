"""One match, read from logs and bags."""
