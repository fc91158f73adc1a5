"""Every check of a robot: its model, a drive in the simulator, and its hardware profile."""

import re
from collections.abc import Iterator
from pathlib import Path

import mujoco

from rondo_core.errors import RondoError
from rondo_core.profile import OFFSET, Profile, read_profile
from rondo_core.robot.spec import Robot
from rondo_ros.config.fields import FieldMap
from rondo_ros.config.kinds import kind_of
from rondo_sim.robots.models.drivable import chassis_of
from rondo_sim.run.inspection import Finding
from rondo_sim.run.inspection.clearance import clearance
from rondo_sim.run.inspection.inertia import inertia
from rondo_sim.run.inspection.size import size
from rondo_sim.run.inspection.trial import trial

CHECKS = ("limits", "inertia", "collisions", "size", "time step", "motion", "profile")


def check_robot(
    robot: Robot, model: mujoco.MjModel, data: mujoco.MjData, profile: Path | None, embodiment: str | None
) -> list[Finding]:
    found = [Finding("limits", *fault) for fault in chassis_of(robot).missing_limits(model)]
    found += [*inertia(model, data), *clearance(robot, model, data), *size(robot, model, data)]
    return [
        *found,
        *trial(robot, model, data, embodiment),
        *(_hardware(robot, model, read_profile(profile), profile) if profile else ()),
    ]


def _hardware(robot: Robot, model: mujoco.MjModel, profile: Profile, path: Path) -> Iterator[Finding]:
    if profile.robot != robot.name:
        yield Finding("profile", f"{path} is for the robot '{profile.robot}', and this is '{robot.name}'")
    kind = kind_of(robot.drive.limits)
    channels = {"command": (profile.command, kind.command or robot.drive.command)}
    *own, _ = robot.drive.own_signals  # The last is the command that was sent.
    for signal in (each for each in own if each.name not in kind.derived_readings):
        if signal.name in profile.readings:
            channels[f"readings.{signal.name}"] = profile.readings[signal.name], signal
        else:
            yield Finding("profile", f"{path}: readings has no '{signal.name}', which its policies will need")
    for key, (channel, signal) in channels.items():
        layout = channel.layout(signal.columns)
        carried = {column for terms in layout.values() for column in terms} - {OFFSET}
        if lacking := [column for column in signal.columns if column not in carried]:
            links = [model.body(model.joint(name).bodyid[0]).name for name in lacking if name in robot.drive.names]
            yield Finding("profile", f"{path}: {key} lacks {', '.join(lacking)}", tuple(links))
            continue
        # Where a driver reports wheels by name, it must report those that the model has.
        named = re.findall(r"\[(\D\w*)\]", " ".join(layout))
        if named and robot.drive.takes_twists and (absent := [name for name in robot.drive.names if name not in named]):
            yield Finding("profile", f"{path}: {key} lacks the joint {', '.join(absent)}")
        try:
            FieldMap(channel, signal, f"{path}: {key}")
        except RondoError as error:
            yield Finding("profile", str(error))
