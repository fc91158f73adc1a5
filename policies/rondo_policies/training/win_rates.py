"""A side's recent form in the real game against its fixed opponents."""

from collections import deque

import numpy as np

from rondo_policies.training.episodes import Episode

RECENT_EPISODES = 200


class WinRates:
    def __init__(self, longest: int) -> None:
        """`longest` is the most control steps in an episode."""
        self._longest = longest
        self._recent = {group: deque[Episode](maxlen=RECENT_EPISODES) for group in ("student", "teacher")}

    def add(self, episode: Episode, by_student: bool) -> float | None:
        """Returns that group's win rate once it can be trusted: until time-outs come in, it flatters the learner."""
        recent = self._recent["student" if by_student else "teacher"]
        recent.append(episode)
        if len(recent) < RECENT_EPISODES or recent[0].ended <= self._longest:
            return None
        return sum(each.result > 0 for each in recent) / RECENT_EPISODES

    def clear(self) -> None:
        for recent in self._recent.values():
            recent.clear()

    def curves(self) -> dict[str, float]:
        curves: dict[str, float] = {}
        for group, recent in self._recent.items():
            if recent:
                wins, losses, seconds = np.mean([(e.result > 0, e.result < 0, e.seconds) for e in recent], 0).tolist()
                curves |= {f"{group}/win_rate": wins, f"{group}/loss_rate": losses, f"{group}/seconds": seconds}
        return curves
