"""Skills, which one humanoid practises alone."""
