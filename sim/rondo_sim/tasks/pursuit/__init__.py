"""Pursuit, and its scripted pursuers and evader."""
