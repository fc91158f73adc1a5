"""A world with its sensors."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from rondo_core.camera import IMAGE, Camera
from rondo_core.errors import RondoError
from rondo_core.guard import SPEED_SHARE
from rondo_core.lidar import SCAN
from rondo_core.profile import OFFSET
from rondo_core.readings import GOAL, GOAL_IN_ARENA, SHIRT, SIDE, Readings
from rondo_core.surroundings import Inbox
from rondo_sim.common.custom_code import named_code
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.lidar.sensor import LidarSensor
from rondo_sim.sensors.motion_capture import MotionCapture, TrackedVelocity, WheelOdometry
from rondo_sim.sensors.odometry import Odometry, Poses
from rondo_sim.sensors.proprioception import Proprioception
from rondo_sim.sensors.sensor import Sensor
from rondo_sim.world.world import World

if TYPE_CHECKING:
    from rondo_sim.sensors.camera.rig import CameraRig, Worlds

OWN_SENSORS: dict[str, Callable[[World, MotionCapture], Sensor]] = {
    "wheel odometry": WheelOdometry,
    "tracked velocity": TrackedVelocity,
    "proprioception": lambda world, _: Proprioception(world),
}
"""By `Embodiment.own_sensor`."""
TAKEN = (
    *("odometry", "last_command", "joint_angles", "gyro", "accelerometer", "twist", "shirt", "memory", "fresh", IMAGE),
    *("walls", "teammates", "opponents", "obstacles", "objects", "ball", "goals", "targets", "messages", "game_memory"),
    *("joint_velocities", "aim", "side", SPEED_SHARE),
)


def custom_sensors(config: WorldConfig) -> list[type[Sensor]]:
    kinds = [named_code(code, "sensors.custom", Sensor) for code in config.sensors.custom]
    names = [*TAKEN, SCAN] if config.sensors.lidar else [*TAKEN]
    names += [] if config.area.motion_capture else [GOAL.name, GOAL_IN_ARENA]
    for code, kind in zip(config.sensors.custom, kinds, strict=True):
        name, columns = getattr(kind, "name", None), getattr(kind, "columns", None)
        words = [name, *columns] if isinstance(columns, tuple | list) and columns else [None]
        if not all(isinstance(word, str) and word.isascii() and word.isidentifier() for word in words):
            raise RondoError(f"sensors.custom: {code} needs a `name` and a tuple of `columns`, each one word in ASCII")
        if len(set(words[1:])) < len(words[1:]) or OFFSET in words[1:]:
            raise RondoError(f"sensors.custom: the columns of {code} need names of their own, and none is '{OFFSET}'")
        if name in names:
            raise RondoError(f"sensors.custom: {code} is named '{name}', as another reading is; rename it")
        names.append(kind.name)
    return kinds


class SensedWorld(World):
    """Readings are `[world, robot, ...]`, for the robots of one team."""

    def switch_on(self) -> None:
        """Make the sensors, once the bodies are in place."""
        self.motion_capture = MotionCapture(self)
        self._own_sensors = [OWN_SENSORS[self.simulation.embodiment.own_sensor](self, self.motion_capture)]
        if lidar := self.scenario.sensors.lidar:
            self._own_sensors.append(LidarSensor(self, self._own_sensors[0], lidar.sectors))
        self._area = self.scenario.area
        self.odometry = None if self._area.motion_capture else Odometry(self, self.period)
        """In a game without motion capture."""
        self.custom_sensors = [kind(self) for kind in custom_sensors(self.scenario)]
        shirts = [torch.arange(size, dtype=torch.float32, device=self.device) for size in self.scenario.teams]
        self._shirts = [each.repeat(self.worlds, 1)[..., None] for each in shirts]
        self.cameras: CameraRig | None = None
        """The cameras of the recipe's own team."""
        self._rigs: dict[tuple[int, Camera], CameraRig] = {}

    def mount_cameras(self, seed: int) -> None:
        if self.scenario.camera:
            from rondo_sim.sensors.camera.rig import CameraRig  # Only a camera needs it.
            from rondo_sim.sensors.camera.scenery import Scenery

            side, camera = self.scenario.side, self.scenario.camera.on(self.robot)
            self.cameras = self._rigs[side, camera] = CameraRig(
                Scenery(self.simulation, seed), self.teams[side], camera
            )

    def rig(self, team: int, camera: Camera | None = None) -> "CameraRig":
        """The recipe's team has the recipe's camera. The other is given the one that its policy asks for."""
        assert self.cameras is not None
        if team == self.scenario.side:
            return self.cameras
        camera = camera or self.cameras.camera
        if (team, camera) not in self._rigs:
            self._rigs[team, camera] = type(self.cameras)(self.cameras.scenery, self.teams[team], camera)
        return self._rigs[team, camera]

    def follow_cameras(self, fresh: Tensor) -> None:
        """After each control step. The worlds of the mask `fresh` have begun an episode."""
        if self.cameras:
            self.cameras.scenery.follow(fresh)
        for rig in self._rigs.values():
            rig.follow(fresh)

    def measure(self, placed: Tensor) -> None:
        """The mask `placed` `[world, body or 1]` is of bodies just put in place."""
        if self.scenario.has_arena:
            self.motion_capture.update(placed)
        if self.odometry:
            self.odometry.update(self.state, placed)
        for sensor in self._own_sensors:
            sensor.update(placed)

    def told(self, team: int, noisy: bool) -> Readings:
        """What a task tells robots."""
        return {}

    def readings(self, team: int, inbox: Inbox | None = None) -> Readings:
        """What robots really sense, but for their cameras."""
        return self._read(team, True, inbox)

    def truth(self, team: int) -> Readings:
        """The same from perfect senses, which no real robot has."""
        return self._read(team, False)

    def own_readings(self, team: int, noisy: bool = True) -> Readings:
        """Those of its own body."""
        own = {"last_command": self.commands[:, self.teams[team]]}
        for sensor in (*self._own_sensors, *self.custom_sensors):
            own |= sensor.read(team, noisy)
        return own

    def seen(self, team: int, camera: Camera | None = None, worlds: "Worlds" = slice(None)) -> Readings:
        """All that a team senses with cameras in place of motion capture."""
        own = self.own_readings(team) | self.told(team, True)
        own |= {SHIRT.name: self._shirts[team], SIDE.name: self.side_shown(team)}
        turn_rates = self.simulation.embodiment.turn_rates(self.state)[:, self.teams[team]]
        frames = self.rig(team, camera).frames(worlds, turn_rates)
        return {name: values[worlds] for name, values in own.items()} | {IMAGE: frames}

    def side_shown(self, team: int) -> Tensor:
        """The reading `side`: whose game a team's cameras show."""
        assert self.cameras is not None
        shown = self.cameras.scenery.looks.swapped != bool(team)
        return shown.float()[:, None].expand(-1, self.scenario.teams[team], -1)

    def senses(self, team: int, camera: Camera | None, inbox: Inbox | None = None) -> Readings:
        """For a policy with that camera, or with none."""
        return self.seen(team, camera) if camera else self.readings(team, inbox)

    @property
    def ages(self) -> Tensor:
        """Seconds since each body was last measured, `[world, body]`."""
        return -self.motion_capture.measured.tracks.stamp

    def believed_poses(self, team: int) -> Poses:
        """Where each robot takes itself to be, by the means that this team has."""
        if self.odometry and not self._area.tracks(team):
            return self.odometry.late((self.ages[:, : self.alive.shape[1]] / self.period).clamp(max=1))
        tracks = self.motion_capture.tracks(noisy=True)
        return Poses(tracks.position, tracks.heading)

    def tracked(self, team: int) -> Readings:
        """What motion capture tells a team, or would if it had that. Scripted players read it."""
        return self.motion_capture.read(team, noisy=True)

    def _read(self, team: int, noisy: bool, inbox: Inbox | None = None) -> Readings:
        readings = self.own_readings(team, noisy) | {SHIRT.name: self._shirts[team]}
        if self.scenario.has_arena and (self._area.tracks(team) or not noisy):
            readings |= self.motion_capture.read(team, noisy)
        if inbox:
            readings |= self.motion_capture.overheard(team, self.believed_poses(team), inbox)
        return readings | self.told(team, noisy)
