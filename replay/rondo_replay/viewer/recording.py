"""A match as a Rerun recording."""

import warnings
from pathlib import Path
from uuid import uuid4

import rerun as rr
from rerun.chunk import RrdReader

from rondo_replay.match.match import Match
from rondo_replay.viewer.events import add_events
from rondo_replay.viewer.ground import add_ground
from rondo_replay.viewer.layout import layout
from rondo_replay.viewer.onboard import add_camera, add_commands, add_guard, add_scans
from rondo_replay.viewer.robots import add_robots
from rondo_replay.viewer.stream import Stream

FORMAT_VERSION = 1
"""Of the entities' paths and meanings."""


def record(match: Match, path: Path) -> None:
    # Rerun keeps a layout for each application, and one match's robots are not another's.
    recording = rr.RecordingStream(f"rondo-{match.info.game.name}-{uuid4().hex[:8]}")
    recording.set_log_time_enabled(False)
    recording.set_log_tick_enabled(False)
    path.touch()  # If it cannot be written, Python says why more plainly than Rerun does.
    recording.save(path)
    try:
        recording.send_recording_name(next(iter(match.logs)).stem.encode(errors="replace").decode())
        recording.send_property("rondo", rr.AnyValues(format_version=FORMAT_VERSION))
        stream, robots = Stream(recording), [robot for robot in match.info.robots if match.decisions[robot.name]]
        add_ground(stream, match)
        add_robots(stream, match)
        add_events(stream, match)
        for robot in robots:
            add_guard(stream, match, robot)
            add_scans(stream, match, robot)
        cameras = {robot.name: entity for robot in robots if (entity := add_camera(stream, match, robot))}
        commands = {robot.name: entity for robot in robots if (entity := add_commands(stream, match, robot))}
        recording.send_blueprint(layout(match, cameras, commands))
        recording.flush()
    finally:
        recording.disconnect()
    # Rerun says nothing if the disk fills as it ends the file. Its reader makes no store of one that lacks its footer.
    with warnings.catch_warnings(action="ignore"):
        RrdReader(path).store()
