"""Match logs from a live match."""
