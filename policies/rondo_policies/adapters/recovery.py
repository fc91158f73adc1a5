"""What an action means after a fall, where no prior says how to get up."""

import numpy as np
from torch import Tensor

from rondo_core.robot.spec import Robot
from rondo_policies.adapters.gait import Gait
from rondo_policies.common.constants import constant
from rondo_sim.world.embodiments.feet import leg_joints
from rondo_sim.world.scene import alone

RATE = 14.0
"""An action of 1 moves a mode this fast, in rad/s."""
LEAK, UPRIGHT = 3.0, 0.85
"""It falls back to the stance at up to the first, in 1/s, once the cosine of the trunk's lean is over the second.

Noise would not find that way out of a squat. On the floor, a leak would keep it from ever tucking its legs in.
"""
REACH = 0.4
"""An action of 1 holds any other mode this far from the stance, in radians."""
LEAD = 0.45
"""A target stays this near its joint, in radians, so that it does not wind up against the floor."""


class Recovery:
    """Getting up takes the arms and the legs' pitch joints through their whole range, both sides alike. So the action
    of those modes is a rate. All others stay near the stance, or exploration would tangle the limbs."""

    def __init__(self, robot: Robot, gait: Gait, smoothing: float) -> None:
        """A command goes the share `smoothing` of the way to its target in a step."""
        legs = robot.legs
        assert legs is not None
        twinned = np.array([bool(joint.twin) for joint in legs.joints for _ in range(1 + bool(joint.twin))])
        sweeping = ~leg_joints(alone(robot), legs) | (abs(legs.pose("freedom")) == 1)
        rates = twinned & sweeping & ~gait.odd
        self.reach = np.where(rates, RATE / robot.control_rate / smoothing, REACH)
        """Of each mode, for an action of 1."""
        self._kept = gait.modes.T @ np.diag(rates) @ gait.modes
        self._leak = LEAK / robot.control_rate / smoothing

    def target(self, offset: Tensor, last: Tensor, angles: Tensor, up: Tensor) -> Tensor:
        """All but `up` are from the stance, `[robot, joint]`."""
        last = last * (1 - self._leak * (up[:, 2:] - UPRIGHT).relu() / (1 - UPRIGHT))
        return angles + (last @ constant(self._kept, last) + offset - angles).clamp(-LEAD, LEAD)
