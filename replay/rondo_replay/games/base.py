"""The interface between a game and the figures, the report, the video, the viewer and the probes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from rondo_core.log.format import Entrant
from rondo_core.rules import BLUE, RED
from rondo_replay.analysis.timeline import TimelineEvent
from rondo_replay.analysis.trend import Trend
from rondo_replay.drawing.charts import PathMap, episode_map
from rondo_replay.drawing.colours import GRID, Colour
from rondo_replay.drawing.frames import Screen
from rondo_replay.drawing.open_floor import OpenFloor
from rondo_replay.drawing.topdown import TopDown
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures
from rondo_replay.match.match import Match

if TYPE_CHECKING:  # These are slow to load, so a game imports them in the method that needs them.
    import rerun as rr

    from rondo_replay.drawing.broadcast.view import Broadcast


class GameReplay(ABC):
    """What one game adds to the figures, words and charts that every match has."""

    page: str
    """Its template, which calls its methods as `replay`."""
    view: type[TopDown] | None = None
    """Its video from above. A skill has none."""
    floor: Colour = GRID
    """In the viewer."""
    can_be_probed = True
    """Whether it makes sense to look in a policy's memory for its own place and its opponents'."""

    def __init__(self, match: Match) -> None:
        self.match = match

    @property
    def title(self) -> str:
        return f"{self.match.info.game.name.replace('_', ' ').capitalize()}, {self._teams()}"

    def _teams(self) -> str:
        return f"{len(self.match.team(BLUE)):,} against {len(self.match.team(RED)):,}"

    @classmethod
    def tally(cls, winners: list[str | None], opposed: bool) -> str:
        """What `rondo play` says of its episodes."""
        if opposed:
            return f"Blue {winners.count('blue')}, red {winners.count('red')}"
        return f"Won {winners.count('blue')}, lost {winners.count('nobody')}"

    def match_figures(self) -> Figures:
        return {}

    def episode_figures(self, episode: Episode) -> Figures:
        return {}

    def robot_figures(self) -> dict[str, Figures]:
        """By the robot's name."""
        return {}

    def happenings(self) -> Iterable[TimelineEvent]:
        """What it adds to the timeline."""
        return ()

    def headline(self, statistics: Figures) -> str:
        blue, red = statistics["score"]["blue"], statistics["score"]["red"]
        if blue == red:
            decided = any(episode["winner"] for episode in statistics["episodes"])
            return f"Drawn {blue}–{red}" if decided else "No episode was decided"
        return f"Blue wins {blue}–{red}" if blue > red else f"Red wins {red}–{blue}"

    def remarks(self, statistics: Figures) -> list[str]:
        """What follows the headline in the summary."""
        return []

    @abstractmethod
    def outcome(self, episode: Figures) -> str:
        """How an episode went, from its figures."""

    def paths(self, episode: Episode) -> PathMap:
        return episode_map(self.match, episode, marked={})

    def trend(self, episode: Episode) -> Trend:
        """For the chart under its paths, and under a swarm's close-up. By default it has no curves."""
        return Trend(episode.seconds, "", "", [])

    def broadcast(self, screen: Screen) -> "Broadcast":
        """Its video in 3-D. By default the floor has the markings of its `view`, which must be an `OpenFloor`."""
        from rondo_replay.drawing.broadcast.arena import ArenaBroadcast

        assert self.view and issubclass(self.view, OpenFloor)
        return ArenaBroadcast(self.match, screen, self.view)

    def scenery(self) -> "dict[str, rr.AsComponents]":
        """What stands on the viewer's floor, by the name of its entity."""
        return {}

    def field_of_view(self, robot: Entrant) -> np.ndarray | None:
        """If the rules give it one, the outline as x + iy in the robot's frame."""
        return None

    def landmarks(self) -> list[tuple[complex, float]]:
        """The places and heights of fixed points that tell a robot with a camera where it is."""
        return []
