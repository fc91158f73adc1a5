"""How fast, and how well, training learns."""
