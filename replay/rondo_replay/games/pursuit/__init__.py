"""Pursuit in numbers, words, charts and video."""
