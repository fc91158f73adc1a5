"""Planar lidars, and what each robot reads of its own."""
