"""Getting up from the floor."""
