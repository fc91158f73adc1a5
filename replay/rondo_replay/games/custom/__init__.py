"""A lab's own game in numbers, words, charts and video, by the rules that its log carries."""

from rondo_replay.games.custom import charts, statistics, summary, view

__all__ = ["charts", "statistics", "summary", "view"]
