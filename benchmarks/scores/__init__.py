"""How well the shipped policies play."""
