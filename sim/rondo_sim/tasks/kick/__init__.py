"""Kicking a ball from standing."""
