"""What robots read of a world, with noise and delay."""
