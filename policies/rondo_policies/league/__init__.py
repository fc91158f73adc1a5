"""Competitive training: a pool of opponents, who plays whom, and how strong each one is."""
