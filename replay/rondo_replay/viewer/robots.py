"""The robots in the scene: each with its model, name and path; or a swarm, as one cloud of points a team."""

import numpy as np
import rerun as rr

from rondo_core.log.format import Entrant
from rondo_core.rules import BLUE, RED, TEAM_NAMES
from rondo_replay.drawing import colours
from rondo_replay.games import game_of
from rondo_replay.match.match import Match
from rondo_replay.match.track import in_space
from rondo_replay.perception.optics import base_poses
from rondo_replay.viewer.ground import packed
from rondo_replay.viewer.models import add_model
from rondo_replay.viewer.stream import ARENA, ROBOTS, Stream, child

PATH_SECONDS = 0.1
THIN = -0.6
"""A negative radius is in points of the screen."""
MOST_NAMED = 12
"""Robots. With more, their names and paths would hide the play."""
SWARM_RATE, BLOCK_FRAMES = 10, 100


def add_robots(stream: Stream, match: Match) -> None:
    if match.info.swarm:
        for team in (BLUE, RED):
            _add_crowd(stream, match, team)
        return
    headroom = 0 if match.info.game.solo else 0.04 * max(match.info.arena.size)
    for robot in match.info.robots:
        if not len(track := match.tracks[robot.name]):
            continue
        entity = child(ROBOTS, robot.name)
        stream.move(track.time, entity, *base_poses(match, robot, track, track.time))
        add_model(stream, entity, match, robot)
        _add_outline(stream, match, robot, f"{entity}/outline")
        if len(match.info.robots) <= MOST_NAMED:
            above = [0, 0, max(1.4 * match.stance_height(robot), 2.6 * robot.radius) + headroom]
            label = rr.Points3D([above], radii=0, labels=[robot.name], colors=colours.TEAMS[robot.team])
            stream.always(f"{entity}/name", label)
            _add_paths(stream, match, robot)


def _add_outline(stream: Stream, match: Match, robot: Entrant, entity: str) -> None:
    """Its field of view, or a ring round a drone, which is too slight to be seen from afar."""
    points = game_of(match).field_of_view(robot)
    if points is None and match.flies(robot):
        points = robot.radius * np.exp(2j * np.pi * np.linspace(-0.5, 0.5, 25))
    if points is not None:
        stream.always(entity, rr.LineStrips3D([in_space(points, 0.01)], radii=THIN, colors=colours.TEAMS[robot.team]))


def _add_paths(stream: Stream, match: Match, robot: Entrant) -> None:
    """Each episode's, whole, broken where the robot was not driven."""
    colour = colours.mix(colours.GRID, colours.TEAMS[robot.team], 0.7)
    for episode in match.episodes:
        track = match.track(robot.name, episode).thinned(PATH_SECONDS)
        legs = np.split(in_space(track.position, 0.003), np.flatnonzero(~track.driven) + 1)
        path = rr.LineStrips3D([leg for leg in legs if len(leg) > 1], radii=THIN, colors=colour)
        stream.at(episode.start, child(f"{ARENA}/paths", robot.name), path)


def _add_crowd(stream: Stream, match: Match, team: int) -> None:
    """The captured are gold, and the failed white."""
    if not (robots := match.team(team)):
        return
    entity, radius = child(ROBOTS, TEAM_NAMES[team]), max(robot.radius for robot in robots)
    stream.always(entity, rr.Points3D.from_fields(radii=radius))
    paints = packed(np.array([colours.TEAMS[team], colours.GOLD, colours.WHITE]))
    for episode in match.episodes:
        tracks = [match.track(robot.name, episode) for robot in robots]
        captured, failed = (
            np.array([since.get(robot.name, np.inf) for robot in robots])
            for since in (episode.captured_at(), episode.failed_at())
        )
        moments = max(tracks, key=len).thinned(1 / SWARM_RATE).time
        for first in range(0, len(moments), BLOCK_FRAMES):
            times = moments[first : first + BLOCK_FRAMES]
            # A captured robot may be lifted far out of the arena, and is shown where it was taken.
            heights = np.array([np.full(len(times), radius) if t.flat else t.attitude_at(times)[:, 0] for t in tracks])
            state = np.where(times[:, None] >= failed, 2, times[:, None] >= captured)
            places = in_space(
                np.array([t.at(times)[0] for t in tracks]).T, np.where(state == 1, 0, heights.T).clip(radius)
            )
            known = np.isfinite(places).all(-1)
            points = rr.Points3D.columns(positions=places[known], colors=paints[state][known])
            stream.over(times, entity, points.partition(known.sum(1)))
