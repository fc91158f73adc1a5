"""What Rondo must know of a robot on legs, beside its model."""

from typing import Literal

import numpy as np
from array_api_compat import array_namespace
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from rondo_core.policy_file import Gains, Limits, Poses
from rondo_core.readings import Signal, joint_signal, proprioception
from rondo_core.robot.drive import BaseDrive, joined, length
from rondo_core.settings import Settings
from rondo_core.tracking import Array

BACKWARDS = 0.5
"""Its top speed backwards, as a share of that forwards."""
UNBOUNDED = (-7.0, 7.0)
TURN_GAIN = 4.0
"""Turn rate for each radian off course, in 1/s."""


class Joint(Settings):
    """One on the left or in the middle. Angles are in radians."""

    name: str
    twin: str | None = None
    """Its like on the right."""
    sign: Literal[-1, 1]
    """Its angle times this is its twin's, or its own, in the mirror image of a pose."""
    stance: float = 0.0
    crouch: float = 0.0
    within: tuple[float, float] = UNBOUNDED
    """For targets, where that is narrower than the model's range. A joint that has no range gets this one."""
    gain: PositiveFloat | None = None
    damping: NonNegativeFloat | None = None
    """Of its PD controller, in Nm/rad and Nm s/rad. Without them it has the model's own servo."""
    effort: PositiveFloat | None = None
    """The limit of its torque in Nm, in place of the model's."""
    freedom: float = Field(0.0, ge=0, le=1)
    """How much walking needs it: at 1 it costs nothing to be away from the stance."""
    lift: float = 0.0
    """This and the rest give the reference step: how the joint moves to lift the foot, and at full speed each way."""
    forward: float = 0.0
    aside: float = 0.0
    turn: float = 0.0


class RisingJoint(Settings):
    """The angles that a `Joint` passes through on the way up from the front, and from the back."""

    name: str
    front: tuple[float, ...]
    back: tuple[float, ...]


class Legs(BaseDrive):
    """A command is a target for each of `names`. A twist is forward, left and turn, in m/s and rad/s."""

    kind: Literal["legs"] = "legs"
    max_side_speed: PositiveFloat
    max_turn_rate: PositiveFloat
    max_joint_speed: PositiveFloat
    """Of a target, in rad/s."""
    height: PositiveFloat
    """Of the trunk's origin in the stance, in metres."""
    shoulders: PositiveFloat
    """Above that origin."""
    cadence: tuple[PositiveFloat, PositiveFloat]
    """In pairs of steps a second, on the spot and at full speed ahead. Slow servos go fastest in long strides."""
    walker: str = ""
    riser: str = ""
    """The policies, shipped or files, through which a scripted player walks, and gets up."""
    joints: tuple[Joint, ...] = Field(min_length=1, max_length=100)
    feet: tuple[str, ...] = ()
    """Two links or four: left and then right, the front pair first. If they are left out, the model tells them."""
    simple_solids: bool = False
    """Whether a few capsules and boxes, which all meet each other, are fitted in place of the model's solids."""
    joint_velocities: bool = False
    """Whether its driver publishes them."""
    rise: tuple[RisingJoint, ...] = ()
    """The reference motion for getting up. Twins move alike, and other joints keep the stance."""
    rise_seconds: PositiveFloat = 0.3
    """From one of its poses to the next."""
    ranges: tuple[tuple[float, float], ...] = ()
    """Of each of `names`: the model's, narrowed to `Joint.within`. They are filled in as the spec is loaded."""

    locomotion = "legged"

    @property
    def embodiment(self) -> str:
        return "legged"

    @property
    def manoeuvres(self) -> list[tuple[float, ...]]:
        return [self.rest, tuple(0.7 * self.pose("stance") + 0.3 * self.pose("crouch"))]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for joint in self.joints for name in (joint.name, joint.twin) if name)

    @property
    def stance(self) -> dict[str, float]:
        return dict(zip(self.names, self.pose("stance").tolist(), strict=True))

    @property
    def stance_height(self) -> float:
        return self.height

    @property
    def gait_period(self) -> float:
        return 2 / sum(self.cadence)

    @property
    def own_signals(self) -> tuple[Signal, ...]:
        return proprioception(self.names, self.joint_velocities)

    @property
    def command(self) -> Signal:
        return joint_signal("command", self.names)

    @property
    def limits(self) -> Limits:
        low, high = zip(*self.ranges, strict=True)
        poses = Poses(stance=tuple(self.pose("stance")), crouch=tuple(self.pose("crouch")))
        held = tuple((joint.name, joint.angle) for joint in self.held)
        return Limits(low=low, high=high, speed=self.max_joint_speed, poses=poses, gains=self.gains, held=held)

    @property
    def gains(self) -> Gains | None:
        """If the spec gives them for every joint."""
        pairs = [(joint.gain, joint.damping or 0.0) for joint in self.joints for _ in range(1 + bool(joint.twin))]
        stiffness, damping = zip(*pairs, strict=True)
        return Gains(stiffness=stiffness, damping=damping) if all(stiffness) else None

    @property
    def top_twist(self) -> tuple[float, float, float]:
        return self.max_speed, self.max_side_speed, self.max_turn_rate

    def pose(self, key: str, left: float = 1, right: float = 1) -> np.ndarray:
        """One of `Joint`'s figures for each of `names`, with a weight on each side."""
        sides = [(left, right * joint.sign) if joint.twin else (1,) for joint in self.joints]
        return np.array(
            [getattr(joint, key) * side for joint, own in zip(self.joints, sides, strict=True) for side in own]
        )

    def rises(self) -> np.ndarray:
        """`rise` as whole poses, `[front or back, pose, joint]`."""
        count, joints = len(self.rise[0].front) if self.rise else 1, {joint.name: joint for joint in self.joints}
        poses = np.tile(self.pose("stance"), (2, count, 1))
        for path in self.rise:
            joint, angles = joints[path.name], np.array([path.front, path.back])
            poses[..., self.names.index(joint.name)] = angles
            if joint.twin:
                poses[..., self.names.index(joint.twin)] = joint.sign * angles
        return poses

    @model_validator(mode="after")
    def _rise_fits(self) -> "Legs":
        for path in (path for path in self.rise if path.name not in (joint.name for joint in self.joints)):
            raise ValueError(f"rise: '{path.name}' is not among the joints")
        if len({len(angles) for path in self.rise for angles in (path.front, path.back)}) > 1:
            raise ValueError("rise: every front and back must have the same number of angles")
        return self

    @model_validator(mode="after")
    def _parts_fit(self) -> "Legs":
        if len(self.feet) not in (0, 2, 4):
            raise ValueError("feet: name two links or four")
        for driven in (each for each in self.joints if (each.damping or each.effort) and not each.gain):
            raise ValueError(f"joints: '{driven.name}' has a damping or an effort, and so needs a gain")
        return self

    def faster(self, factor: float) -> "Legs":
        return self

    def steer(self, velocity: Array) -> Array:
        """It turns to face its way, stepping aside meanwhile."""
        speed = length(velocity)
        course = velocity / speed.clip(min=1e-4)
        x, y = course[..., :1], course[..., 1:]
        turn = TURN_GAIN * array_namespace(x).atan2(y, x)
        twist = joined(self.max_speed * x.clip(min=0) ** 2, self.max_side_speed * y, turn)
        return self.feasible(twist) * (speed / self.max_speed).clip(max=1)

    def head_for(self, angle: Array) -> tuple[Array, Array]:
        xp = array_namespace(angle)
        x, y = xp.cos(angle), xp.sin(angle)
        return xp.atan2(y, x), self.steer(joined(x, y) * self.max_speed)

    def feasible(self, twist: Array) -> Array:
        pace = joined(*(twist[..., column, None] / top for column, top in enumerate(self.top_twist)))
        return twist / _effort(pace).clip(min=1)


def feasible(pace: Array) -> Array:
    """A pace is a twist `[..., 3]` over the top twist. The three share one effort, so scale it into the unit ball."""
    return pace / _effort(pace).clip(min=1)


def _effort(pace: Array) -> Array:
    forward = pace[..., :1]
    return length(joined(array_namespace(pace).maximum(forward, -forward / BACKWARDS), pace[..., 1:]))
