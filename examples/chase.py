"""A controller of your own: pursuers that aim ahead of the nearest evader.

rondo eval pursuit --policy examples/chase.py:chase
"""

import numpy as np

TOP_SPEED = 0.22  # A Burger's, in m/s.
LEAD = 1.5  # In seconds.


def chase(readings):
    """Each reading has a row for each robot, in that robot's own frame. So has the command: m/s, and rad/s."""
    x, y, vx, vy, present = readings["opponents"][:, 0].T
    lead = np.minimum(np.hypot(x, y) / TOP_SPEED, LEAD)
    goal = np.stack([x + lead * vx, y + lead * vy], axis=1)

    # With no evader in sight, make for the middle of the arena, which lies towards the farther walls.
    walls = readings["walls"]
    middle = (walls[..., :2] * walls[..., 2:]).sum(axis=1) / 2
    goal = np.where(present[:, None] > 0, goal, middle)

    # Swerve round obstacles and teammates.
    for name in ("obstacles", "teammates"):
        offset, there = readings[name][..., :2], readings[name][..., -1:]
        distance = np.linalg.norm(offset, axis=-1, keepdims=True) + 1e-6
        push = (there * offset / distance * np.clip(1 - distance / 0.5, 0, 1)).sum(axis=1)
        goal -= 2 * np.linalg.norm(goal, axis=1, keepdims=True) * push

    # Drive with whichever end is nearer.
    bearing = np.arctan2(goal[:, 1], goal[:, 0])
    return np.stack([TOP_SPEED * np.cos(bearing), 2 * np.sin(bearing) * np.sign(np.cos(bearing))], axis=1)
