"""Rooms, and what each robot's camera sees in them."""
