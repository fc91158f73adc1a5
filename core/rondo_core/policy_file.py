"""The policy file: one ONNX graph from readings to command, which describes itself in its metadata."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from rondo_core.arena import Arena, PlayingArea
from rondo_core.camera import Camera
from rondo_core.errors import RondoError
from rondo_core.flight import Flight
from rondo_core.games.registry import Rules
from rondo_core.lidar import is_scan
from rondo_core.readings import SIDE, VELOCITY, Readings, Signal, lineup
from rondo_core.rules import TEAM_NAMES, Team, by_shirt
from rondo_core.runtime import session
from rondo_core.settings import Settings, check_version, validate
from rondo_core.surroundings import Senses
from rondo_core.wheels import WheelLimit

METADATA_KEY = "rondo"
CHECKSUM_KEY = "rondo_sha256"
BLANK_CHECKSUM = "-" * 64
MAX_BYTES = 500_000_000
TURTLEBOT_WHEELS = {
    "turtlebot3": WheelLimit(wheel_separation=0.16, wheel_speed=0.2096918, max_speed=0.2108, max_turn_rate=2.635),
    "turtlebot3-waffle": WheelLimit(wheel_separation=0.287, wheel_speed=0.26, max_speed=0.26, max_turn_rate=1.82),
}
"""For policy files that were exported without `limits.wheels`."""
TURTLEBOTS_BY_TOP_TWIST: dict[tuple[float, ...], str] = {(0.22, 2.84): "turtlebot3", (0.26, 1.82): "turtlebot3-waffle"}
"""A lab's copy of a TurtleBot's spec has another name, and the same wheels."""


class Poses(Settings):
    """A target for each joint."""

    stance: tuple[float, ...]
    """Standing, ready to play."""
    crouch: tuple[float, ...]
    """Low and stable, for a robot that has stopped."""


class Gains(Settings):
    """Of each joint's PD controller, as the policy trained with them."""

    stiffness: tuple[float, ...]
    """In Nm/rad."""
    damping: tuple[float, ...]
    """In Nm s/rad."""


class Limits(Settings):
    """The range of each column of the command."""

    low: tuple[float, ...]
    high: tuple[float, ...]
    speed: float | None = Field(None, gt=0)
    """For joint targets: the fastest that one may move, in rad/s."""
    poses: Poses | None = None
    """For joint targets, of which zeros are never safe."""
    gains: Gains | None = Field(None, exclude_if=lambda gains: not gains)
    """For joint targets, on a robot that takes gains with each command."""
    held: tuple[tuple[str, float], ...] = Field((), exclude_if=lambda held: not held)
    """Joints that the command leaves out, each with the angle at which training held it. Any others were at 0."""
    flight: Flight | None = None
    """For a drone, whose command is level: its height is held outside the policy."""
    wheels: WheelLimit | None = None
    """For a twist: what the wheels can follow. In a policy file they are the real robot's, however fast it trained."""

    def with_wheels(self, wheels: WheelLimit | None) -> "Limits":
        return self.model_copy(update={"wheels": wheels})


class Body(Settings):
    """What differs between teammates that are different robots."""

    robot: str
    radius: float = Field(gt=0)
    limits: Limits


class Provenance(Settings):
    """How the policy came to be. Costs include every earlier stage and every resumed stretch."""

    recipe: dict[str, Any]
    seed: int
    commit: str
    minutes: float
    samples: int
    hardware: str


class PolicySpec(Settings):
    """The JSON under the metadata key `rondo`."""

    format_version: Literal[1] = 1
    robot: str
    radius: float = Field(gt=0)
    """Of the circle that the robot turns within, in metres."""
    control_rate: float = Field(gt=0)
    """In Hz."""
    inputs: tuple[Signal, ...]
    """The readings, then `memory`. In the graph each has a leading axis over robots."""
    outputs: tuple[Signal, ...]
    """`command`, then `next_memory`."""
    limits: Limits
    bodies: tuple[Body, ...] = ()
    """If the team's differ, one for each shirt; the last is also that of all further ones. See `for_shirt`."""
    message_size: int = Field(0, ge=0)
    """If not 0, this many last columns of `next_memory` are its message to its teammates. See `message`."""
    senses: Senses
    camera: Camera | None = None
    game: Rules
    rules_graph: str = ""
    """In a lab's own game, its rules as ONNX in base 64."""
    team: Team = "blue"
    """The side that it trained on. See `can_play`."""
    arena: Arena
    """The one it trained in. The readings describe whichever it plays in."""
    provenance: Provenance

    @property
    def readings(self) -> tuple[Signal, ...]:
        return self.inputs[:-1]

    @property
    def scan(self) -> Signal | None:
        """Its reading of a lidar, if it has one."""
        return next(filter(is_scan, self.readings), None)

    @property
    def lineup(self) -> Signal | None:
        """Its reading of its team by shirt, if it has one. A lab's own sensor may have that name too."""
        return next((each for each in self.readings if each == lineup(each.shape[0] or 0)), None)

    @property
    def holonomic(self) -> bool:
        """Whether its command is a velocity, in place of a speed and a turn rate."""
        return self.outputs[0].columns == VELOCITY.columns

    @property
    def sped_up(self) -> bool:
        """Whether it trained with faster motors than the real robot has."""
        return self.team == "red" and self.provenance.recipe.get("opponent_speed", 1) > 1

    def message(self, memory: np.ndarray) -> np.ndarray:
        """What each robot says after the step that left it with this memory, `[robot, message_size]`."""
        return memory[..., memory.shape[-1] - self.message_size :]

    def for_shirt(self, shirt: int) -> "PolicySpec":
        """With the `robot`, `radius` and `limits` of the robot at that place in its team."""
        return self.model_copy(update=dict(by_shirt(self.bodies, shirt))) if self.bodies else self

    def can_play(self, team: Team) -> bool:
        """A policy with a camera plays the other side too only if it learned to, and so reads `side`."""
        return (self.game.sides_alike and (self.camera is None or SIDE in self.inputs)) or self.team == team

    def require_place(self, game: str, team: Team, control_rate: float, path: Path) -> None:
        """Refuse a game, a side or a rate that it was not made for."""
        if game != self.game.name:
            raise RondoError(f"{path} plays {self.game.name}, not {game}; use a policy trained for {game}")
        if not self.can_play(team):
            own, other = (self.game.roles[TEAM_NAMES.index(side)] for side in (self.team, team))
            how = " from a camera" if self.camera else ""
            raise RondoError(f"{path} plays {own}{how}, not {other}; use a policy trained for that side")
        if control_rate != self.control_rate:
            raise RondoError(
                f"{path} runs at {self.control_rate:g} Hz, and the match at {control_rate:g} Hz; "
                "use a policy trained at that rate"
            )

    def require_senses(self, area: PlayingArea, team: int, path: Path) -> None:
        if self.game.area(self.arena).tracks(team) and not area.tracks(team):
            raise RondoError(f"{path} reads motion capture, which this game lacks; use a policy trained without it")

    def require_robot(self, robot: str, path: Path) -> None:
        if robot != self.robot:
            team = f" in this place of its team of {', '.join(body.robot for body in self.bodies)}" * bool(self.bodies)
            raise RondoError(
                f"{path} was made for the robot '{self.robot}'{team}, not '{robot}'; use a policy trained for '{robot}'"
            )


def seal(content: bytes) -> bytes:
    """Fill in a file's blank checksum. Damaged weights still make a valid graph, so nothing else would tell."""
    return content.replace(BLANK_CHECKSUM.encode(), hashlib.sha256(content).hexdigest().encode())


def _migrated(spec: PolicySpec) -> PolicySpec:
    """Give an older file its robots' wheel limits. A robot has no specs in which to look them up."""

    def limits(body: PolicySpec | Body) -> dict[str, Limits]:
        robot = body.robot if body.robot in TURTLEBOT_WHEELS else TURTLEBOTS_BY_TOP_TWIST.get(body.limits.high, "")
        return {"limits": body.limits.with_wheels(body.limits.wheels or TURTLEBOT_WHEELS.get(robot))}

    bodies = tuple(body.model_copy(update=limits(body)) for body in spec.bodies)
    return spec.model_copy(update={**limits(spec), "bodies": bodies})


class PolicyFile:
    """A policy file, loaded into ONNX Runtime on one thread. It keeps no state between calls."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            if path.stat().st_size > MAX_BYTES:
                raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for a policy file")
            content = path.read_bytes()
        except OSError as error:
            raise RondoError(f"cannot read the policy {path}: {error.strerror}") from None
        self.sha256 = hashlib.sha256(content).hexdigest()

        mend = "copy it again, or make it again with `rondo export`"
        try:
            self._session = session(content)
            metadata = self._session.get_modelmeta().custom_metadata_map
            values = json.loads(metadata.get(METADATA_KEY, "null"))
        except Exception:
            raise RondoError(f"{path} is damaged, or is not an ONNX file; {mend}") from None
        if values is None:
            raise RondoError(f"{path} has no '{METADATA_KEY}' metadata; make policy files with `rondo export`")
        check_version(values, 1, path)
        checksum = metadata.get(CHECKSUM_KEY)
        if checksum and seal(content.replace(checksum.encode(), BLANK_CHECKSUM.encode())) != content:
            raise RondoError(f"{path} is damaged: it differs from what was exported; {mend}")
        self.spec = _migrated(validate(PolicySpec, values, path))

    def blank_memory(self, robots: int) -> np.ndarray:
        return np.zeros((robots, self.spec.inputs[-1].shape[0] or 0), np.float32)

    def run(self, readings: Readings, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From readings and memory, each `[robot, ...]`, to commands and the next memory."""
        feed = {signal.name: np.asarray(readings[signal.name], signal.dtype) for signal in self.spec.readings}
        command, memory = self._session.run(None, {**feed, "memory": memory})
        return command, memory
