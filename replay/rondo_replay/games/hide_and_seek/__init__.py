"""Hide-and-seek."""
