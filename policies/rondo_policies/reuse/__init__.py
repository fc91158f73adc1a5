"""Reuse of earlier runs: their weights, their behaviour, their states and their data."""
