"""Simulated matches: who plays, and from where."""
