"""What can be worked out from a match in any game."""
