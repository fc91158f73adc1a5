"""The networks that a robot runs."""
