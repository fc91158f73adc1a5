"""Readings: named raw arrays in SI units and ROS frames (REP 103), and what each one means."""

from typing import Literal

from rondo_core.settings import Settings
from rondo_core.tracking import Array

Readings = dict[str, Array]


class Signal(Settings):
    """One input or output of a policy, for one robot."""

    name: str
    shape: tuple[int | None, ...]
    """None stands for any number of rows."""
    dtype: Literal["float32", "uint8"] = "float32"
    unit: tuple[str, ...] = ()
    """The unit of each column."""
    frame: str = ""
    columns: tuple[str, ...] = ()
    """The name of each column: components, or joints."""

    @property
    def is_set(self) -> bool:
        """A set has a row for each member, whose last column is 1, and any number of rows where it is 0."""
        return self.shape[0] is None


def _in_robot_frame(name: str, rows: tuple[int | None, ...], **units: str) -> Signal:
    shape = (*rows, len(units))
    return Signal(name=name, shape=shape, unit=tuple(units.values()), frame="base_link", columns=tuple(units))


def moving_bodies(name: str) -> Signal:
    """Velocities, in every reading, are over the ground."""
    return _in_robot_frame(name, (None,), x="m", y="m", vx="m/s", vy="m/s", present="1")


_TWIST = {"linear_x": "m/s", "angular_z": "rad/s"}

COMMAND = _in_robot_frame("command", (), **_TWIST)

VELOCITY = _in_robot_frame("command", (), linear_x="m/s", linear_y="m/s")
"""The command of a robot that moves any way without turning. A drone's is level, however it tilts."""


def own_motion(command: Signal) -> tuple[Signal, ...]:
    """What a robot with no legs senses of itself, in the columns of its command."""
    return tuple(command.model_copy(update={"name": name}) for name in ("odometry", "last_command"))


OWN_MOTION = own_motion(COMMAND)
TWIST = _in_robot_frame("twist", (), linear_x="m/s", linear_y="m/s", angular_z="rad/s")
"""What a walker is told to do."""
AIM = _in_robot_frame("aim", (), x="1", y="1")
"""The way in which to kick, as a unit vector."""

WALLS = _in_robot_frame("walls", (4,), towards_x="1", towards_y="1", distance="m")
TEAMMATES, OPPONENTS = moving_bodies("teammates"), moving_bodies("opponents")
OBSTACLES = _in_robot_frame("obstacles", (None,), x="m", y="m", radius="m", present="1")
GOALS = _in_robot_frame("goals", (2,), x="m", y="m", width="m")
"""The middles of the goal lines: the one to attack, then its own."""
GOAL = _in_robot_frame("goal", (), x="m", y="m", heading_x="1", heading_y="1", present="1")
"""Where a robot is to drive, and which way it is to face there; any way, if those two are 0."""
AT_THE_GOAL = 0.15
"""A robot that has come to rest this near its goal, in metres, is done with it."""
GOAL_IN_ARENA = "goal_in_arena"
"""Onboard, the x and y of that place. No policy reads it, and the log tells from it when a goal was sent."""
BELIEFS = _in_robot_frame("targets", (None,), x="m", y="m", vx="m/s", vy="m/s", log_det="1", seen="1", present="1")

OBJECTS, GAME_MEMORY, LINEUP = "objects", "game_memory", "lineup"


def objects(count: int) -> Signal:
    """A row for each of `arena.objects`, in that order. It is all zeros for one that is not sensed."""
    columns = {"x": "m", "y": "m", "vx": "m/s", "vy": "m/s", "heading_x": "1", "heading_y": "1", "present": "1"}
    return _in_robot_frame(OBJECTS, (count,), **columns)


def lineup(count: int) -> Signal:
    """In a lab's game by shirt, a row for each robot of the team, itself included, at any distance."""
    return _in_robot_frame(LINEUP, (count,), x="m", y="m", present="1")


def game_memory(size: int) -> Signal:
    """The memory of a lab's game that no robot can work out, as the simulator or the referee has it."""
    return Signal(name=GAME_MEMORY, shape=(size,))


JOINT_VELOCITIES = "joint_velocities"


def joint_signal(name: str, joints: tuple[str, ...], unit: str = "rad") -> Signal:
    return Signal(name=name, shape=(len(joints),), unit=(unit,) * len(joints), columns=joints)


def proprioception(joints: tuple[str, ...], velocities: bool = False) -> tuple[Signal, ...]:
    """What a robot on legs senses of itself. The gyro and the accelerometer are means over the last control period."""
    return (
        joint_signal("joint_angles", joints),
        *([joint_signal(JOINT_VELOCITIES, joints, "rad/s")] if velocities else []),
        _in_robot_frame("gyro", (), x="rad/s", y="rad/s", z="rad/s"),
        _in_robot_frame("accelerometer", (), x="m/s^2", y="m/s^2", z="m/s^2"),
        joint_signal("last_command", joints),
    )


MESSAGES = "messages"


def messages(size: int) -> Signal:
    """The last message of each teammate that is sensed, after where it was and which way it faced as it spoke."""
    words = {f"word_{number}": "1" for number in range(size)}
    return _in_robot_frame(MESSAGES, (None,), x="m", y="m", heading_x="1", heading_y="1", **words, present="1")


SHIRT = Signal(name="shirt", shape=(1,), unit=("1",), columns=("number",))
"""A robot's place in its team, from 0. Only a policy with several roles reads it, or one for a game by shirt."""
SIDE = Signal(name="side", shape=(2,), unit=("1", "1"), columns=("wears_red", "attacks_minus_x"))
"""Zeros for blue and ones for red, until they change ends. A camera shows each side another game, so it is told."""
