"""A run's iterations: who plays, where episodes begin, and what comes from earlier runs."""
