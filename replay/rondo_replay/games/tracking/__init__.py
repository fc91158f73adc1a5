"""Tracking in numbers, words, charts and video."""
