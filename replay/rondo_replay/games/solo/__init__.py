"""Walking and getting up, which one humanoid does alone, in numbers, words and charts."""

from rondo_replay.games.solo import charts, statistics, summary

__all__ = ["charts", "statistics", "summary"]
