"""Tracking in numbers, words, charts and video."""

from rondo_replay.games.tracking import charts, statistics, summary, view

__all__ = ["charts", "statistics", "summary", "view"]
