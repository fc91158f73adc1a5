"""Floor plans of free-standing walls, and of walls that stand out from the arena's edge."""

import numpy as np

from rondo_core.arena import Wall

# These are in radii of the robot.
THICKNESS = 1.0
LENGTHS = 6.0, 13.0
GAP = 5.5
"""The least between two walls, so that there is a way to everywhere."""
ATTACHED = 0.5
"""The share of walls that begin at the arena's edge."""
TRIES = 20


def draw_partitions(size: tuple[float, float], most: int, radius: float, rng: np.random.Generator) -> tuple[Wall, ...]:
    """It gives fewer where there is no room."""
    walls, gap, half = np.zeros((0, 4)), GAP * radius, np.divide(size, 2)
    for _ in range(most * TRIES):
        if len(walls) == most:
            break
        along, sides = rng.integers(2), np.full(2, THICKNESS * radius)
        sides[along] = radius * rng.uniform(*LENGTHS)
        room = half - gap - sides / 2
        place = room * rng.uniform(-1, 1, 2)
        if rng.random() < ATTACHED:
            place[along] = np.copysign(room[along] + gap, place[along])
        apart = (abs(walls[:, :2] - place) - (walls[:, 2:] + sides) / 2).clip(min=0)
        if room.min() > 0 and (np.hypot(*apart.T) >= gap).all():
            walls = np.vstack([walls, [*place, *sides]])
    return tuple((x, y, length, width) for x, y, length, width in np.round(walls, 3).tolist())
