"""What went on inside each robot: its camera's frames, its scans, its commands, and its guard."""

import numpy as np
import rerun as rr

from rondo_core.camera import IMAGE
from rondo_core.log.format import Entrant
from rondo_core.log.steps import COMMAND as SENT
from rondo_core.readings import COMMAND, VELOCITY
from rondo_replay.drawing import colours
from rondo_replay.match.match import Match
from rondo_replay.match.scans import scans_of
from rondo_replay.match.track import GAP_SECONDS, in_space
from rondo_replay.perception.optics import camera_of, mounting
from rondo_replay.viewer.stream import CAMERAS, COMMANDS, GUARDS, ROBOTS, Stream, child

PLAYING = "playing"
BLOCK_FRAMES = 500


def add_camera(stream: Stream, match: Match, robot: Entrant) -> str | None:
    """Returns the entity of its frames, if it has any. It rides on the robot if the log tells where that was."""
    steps = match.decisions[robot.name]
    if not (steps := steps[steps.has(IMAGE)]):
        return None
    height, width, _ = shape = max(steps.shapes(IMAGE))
    entity = child(CAMERAS, robot.name)
    if (camera := camera_of(match, robot)) and len(match.tracks[robot.name]) and not match.info.swarm:
        entity, lens = f"{child(ROBOTS, robot.name)}/camera", camera.lens.resized(width, height)
        pinhole = rr.Pinhole(
            focal_length=[lens.fx, lens.fy],
            principal_point=[lens.cx + 0.5, lens.cy + 0.5],
            resolution=[width, height],
            camera_xyz=rr.ViewCoordinates.FLU,
            image_plane_distance=2 * robot.radius * min(1, lens.fx / width),
        )
        stream.always(entity, pinhole)
        moments = np.sort(steps.time) if camera.neck else np.zeros(1)
        stream.move(moments, entity, *mounting(camera, match.joints[robot.name], moments))
    form = rr.components.ImageFormat(width=width, height=height, color_model="RGB", channel_datatype="U8")
    stream.always(entity, rr.Image.from_fields(format=form))
    for first in range(0, len(steps), BLOCK_FRAMES):
        times, frames = steps[first : first + BLOCK_FRAMES].series(IMAGE, shape)
        stream.over(
            times, entity, rr.Image.columns(buffer=frames.astype(np.uint8).reshape(len(times), 3 * width * height))
        )
    return entity


def add_scans(stream: Stream, match: Match, robot: Entrant) -> None:
    """They ride on the robot, so they show also where the log has no pose of it."""
    if not (scans := scans_of(match, robot)):
        return
    entity, spec = f"{child(ROBOTS, robot.name)}/scan", match.specs.get(robot.model)
    stream.always(entity, rr.Points3D.from_fields(radii=0.012, colors=colours.TEAMS[robot.team]))
    found = np.isfinite(scans.returns)
    places = in_space(scans.returns[found], spec.lidar.position[2] if spec and spec.lidar else 0.0)
    stream.over(scans.time, entity, rr.Points3D.columns(positions=places).partition(found.sum(1)))


def add_commands(stream: Stream, match: Match, robot: Entrant) -> str | None:
    """Returns their entity, if it sent any."""
    signal = VELOCITY if robot.holonomic else COMMAND
    names = robot.joints or [f"{name} ({unit})" for name, unit in zip(signal.columns, signal.unit, strict=True)]
    times, commands = match.decisions[robot.name].series(SENT, (len(names),))
    if not len(times):
        return None
    entity = child(COMMANDS, robot.name)
    paints = None if robot.joints else [colours.TEAMS[robot.team], colours.GOLD]
    stream.always(entity, rr.SeriesLines(names=names, colors=paints, interpolation_mode="StepAfter"))
    stream.over(times, entity, rr.Scalars.columns(scalars=commands.astype(float)))
    return entity


def add_guard(stream: Stream, match: Match, robot: Entrant) -> None:
    """A lane that says whether it played, why its guard stopped it, or that it was captured or had failed."""
    steps = match.decisions[robot.name]
    states = sorted((time, fault or PLAYING) for time, fault in zip(steps.time.tolist(), steps.fault, strict=True))
    following = [*(time for time, _ in states[1:]), match.seconds]
    exits = [(time, "captured") for e in match.episodes if (time := e.captured_at().get(robot.name)) is not None]
    exits += [(time, "failed") for e in match.episodes if (time := e.failed_at().get(robot.name)) is not None]
    for (time, _), then in zip(states.copy(), following, strict=False):
        if then - time > GAP_SECONDS and not any(time <= left < then for left, _ in exits):
            states.append((time + 1 / match.info.control_rate, ""))  # Rerun leaves a gap for it.
    states = sorted(states + exits, key=lambda state: state[0])
    changes = [now for before, now in zip([(0, None), *states], states, strict=False) if before[1] != now[1]]
    if not changes:
        return
    (times, values), entity = zip(*changes, strict=True), child(GUARDS, robot.name)
    kinds = sorted(set(values) - {""})
    paints = [colours.TEAMS[robot.team] if kind == PLAYING else colours.GOLD for kind in kinds]
    stream.always(entity, rr.StateConfiguration(values=kinds, colors=paints))
    stream.over(times, entity, rr.StateChange.columns(state=list(values)))
