"""How rollouts become weights."""
