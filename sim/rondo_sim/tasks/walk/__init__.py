"""Walking at a wanted twist."""
