"""The ball that suits a robot on legs."""

from typing import Any

SIZE_1, SIZE_5 = 0.07, 0.11
"""The radii of footballs, in metres."""
SMALL_ROBOT = 0.12
"""The radius of one that plays with size 1."""


def football(robot_radius: float) -> dict[str, Any]:
    """Keys of a recipe: a real football, on thin carpet. It grows with the robot, up to size 5."""
    radius = round(min(SIZE_1 * robot_radius / SMALL_ROBOT, SIZE_5), 3)
    mass = [round(each * (radius / SIZE_1) ** 2, 3) for each in (0.15, 0.22)]
    ball = {"ball_size": [0.92, 1.08], "ball_mass": mass, "ball_rolling": [0.025, 0.045], "ball_bounce": [0.4, 0.6]}
    return {"game": {"ball_radius": radius}, "randomisation": ball}
