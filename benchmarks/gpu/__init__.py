"""Checks and times every GPU path."""
