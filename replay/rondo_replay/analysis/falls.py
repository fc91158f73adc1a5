"""When a humanoid was down, judged from its trunk's poses as the simulator judges it."""

from dataclasses import dataclass

import numpy as np

from rondo_core.log.format import Entrant
from rondo_core.standing import fallen, standing
from rondo_replay.match.episodes import Episode
from rondo_replay.match.figures import Figures, mean, rounded
from rondo_replay.match.match import Match

STEADY_SECONDS = 0.5
"""A robot that is down again sooner than this only passed through standing."""


@dataclass(frozen=True)
class FallInterval:
    """A time on the floor."""

    start: float
    end: float | None
    """When it stood; None if the episode ended first."""
    fell: bool
    """False if it lay there from the first."""


def postures(attitude: np.ndarray, stance_height: float) -> tuple[np.ndarray, np.ndarray]:
    """From `[sample, 5]`, the masks of where it stands and where it has fallen. Between the two it is neither."""
    height, w, x, y, z = attitude.T
    upright = 1 - 2 * (x * x + y * y) / (w * w + x * x + y * y + z * z).clip(min=1e-9)
    return standing(upright, height / stance_height), fallen(upright, height / stance_height)


def spells_down(match: Match, robot: Entrant, episode: Episode) -> list[FallInterval] | None:
    """None if the logs cannot tell: that takes poses with a height, and the robot's spec."""
    if not (height := match.stance_height(robot)) or (track := match.track(robot.name, episode)).flat:
        return None
    up, down = (track.time[mask] for mask in postures(match.over_the_ground(track).attitude, height))
    next_fall = np.append(down, np.inf)[np.searchsorted(down, up)]
    steady = up[next_fall - up >= STEADY_SECONDS]
    # All the moments on the floor before one steady moment are one spell.
    risen, first = np.unique(np.searchsorted(steady, down), return_index=True)
    ends = [*steady.tolist(), None]
    return [
        FallInterval(start, ends[index], fell=bool(start > track.time[0]))
        for start, index in zip(down[first].tolist(), risen.tolist(), strict=True)
    ]


def fall_figures(match: Match, robot: Entrant) -> Figures:
    known = [spells for episode in match.episodes if (spells := spells_down(match, robot, episode)) is not None]
    spells = [spell for each in known for spell in each]
    seconds = [spell.end - spell.start for spell in spells if spell.end is not None]
    return {
        "falls": sum(spell.fell for spell in spells) if known else None,
        "mean_seconds_to_stand": mean(seconds),
        "seconds_to_stand": list(map(rounded, seconds)),
    }
