"""Shaping that fades as the team learns to win, so that in the end it plays for the game's own reward."""

from rondo_policies.config.settings import Shaping


def annealed(weight: float, win_rate: float, settings: Shaping) -> float:
    """It never rises again: a bad spell should not change what the critic has learned to predict."""
    return min(weight, max(settings.floor, 1 - win_rate)) if settings.anneal else weight
