"""Hide-and-seek among walls and boxes."""
