"""The person who rolls a ball past a robot during the excitation routine."""

import numpy as np

from rondo_core.arena import PlayingArea
from rondo_core.games.soccer import pitch_of
from rondo_sim.run.live import LiveWorld

SECONDS = 5.0
"""From one roll to the next."""
SPEEDS = (0.4, 0.8)
"""In m/s."""


class BallLauncher:
    """It rolls the ball along x, as far from the middle as `aside` metres and the touchline allow."""

    def __init__(self, world: LiveWorld, area: PlayingArea, aside: float, seed: int) -> None:
        self._world, self._rng, self._next = world, np.random.default_rng(seed), 0.0
        pitch = pitch_of(area)
        self._spot = complex(-min(pitch.goal_line, 2), min(pitch.touchline - pitch.rules.ball_radius, aside))

    def tick(self, time: float) -> None:
        if time >= self._next:
            self._world.put_equipment(self._spot, complex(self._rng.uniform(*SPEEDS)))
            self._next = time + SECONDS
