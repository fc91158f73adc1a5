"""How well each robot with a camera kept the game's ball in view, or else its nearest opponent.

The fields of the results are public, as JSON. Angles are degrees to the left of the robot's heading.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rondo_core.camera import IMAGE
from rondo_core.log.format import Entrant
from rondo_replay.analysis.falls import postures
from rondo_replay.match.figures import mean, rounded
from rondo_replay.match.match import Match
from rondo_replay.match.track import GAP_SECONDS
from rondo_replay.perception import subjects
from rondo_replay.perception.optics import Look, camera_of

BLINK_SECONDS = 0.25
"""What is out of view for less than this was not lost."""
SECTOR_DEGREES = 15


@dataclass(frozen=True)
class Sector:
    """The frames in which the subject lay in one direction."""

    bearing: float
    """Its middle."""
    share: float
    """Of all frames on its feet."""
    in_view_share: float | None
    median_gaze: float | None
    """These two are None if there were no such frames."""


@dataclass(frozen=True)
class Gaze:
    robot: str
    subject: str
    """`ball` or `opponent`."""
    frames: int
    """Those in play at which the log tells where both were."""
    in_view_share: float
    losses: int
    """How often it went out of view, for longer than a blink."""
    found: int
    """How many of those ended with it in view again, and not with the episode or the log."""
    median_seconds_to_find: float | None
    mean_seconds_to_find: float | None
    longest_seconds_to_find: float | None
    """These three are over the times that it was found."""
    ahead_share: float | None
    """How often its bearing was within the width of a camera that looks straight ahead.

    From here on, frames in which a humanoid is down are left out.
    """
    median_gaze_error: float | None
    """Between the camera's axis and the bearing, seen from above."""
    gaze_correlation: float | None
    """Of the two, while the subject is ahead of the shoulders. None for a camera that does not turn."""
    sectors: list[Sector]
    """Gaze against bearing, from right behind, through ahead, to left behind."""


@dataclass(frozen=True)
class Watch:
    """One robot's frames in one episode. Arrays are `[frame]`, and angles radians."""

    subject: str
    time: np.ndarray
    seen: np.ndarray
    bearing: np.ndarray
    gaze: np.ndarray
    upright: np.ndarray
    half_width: float
    turns: bool


def gaze_figures(match: Match) -> list[Gaze]:
    """For each robot that logged frames, if the log also tells where it and its subject were."""
    watched = ((robot.name, list(watches(match, robot))) for robot in match.info.robots)
    return [summarise(name, each) for name, each in watched if each]


def watches(match: Match, robot: Entrant) -> Iterator[Watch]:
    if (camera := camera_of(match, robot)) is None:
        return
    if camera.neck and not {camera.neck.pan, camera.neck.tilt} <= set(match.joints[robot.name].names):
        return
    steps = match.decisions[robot.name]
    filmed = np.sort(steps.time[steps.has(IMAGE)])
    height = match.stance_height(robot)
    for episode in match.episodes:
        if not len(times := filmed[subjects.in_play(robot, episode, filmed)]):
            continue
        look, track = Look(match, robot, camera, episode, times), match.track(robot.name, episode)
        subject = subjects.of_robot(match, robot, episode, times, look)[0]
        place, heading = track.at(times)
        upright = np.ones(len(times), bool)
        if height and not track.flat:
            upright = ~postures(track.attitude_at(times), height)[1]
        bearing, gaze = (np.angle(way * heading.conj()) for way in (subject.place - place, look.direction))
        if (known := np.isfinite(bearing) & np.isfinite(look.eye).all(1)).any():
            time, seen, bearing, gaze, upright = (each[known] for each in (times, subject.seen, bearing, gaze, upright))
            yield Watch(subject.name, time, seen, bearing, gaze, upright, look.half_width, camera.neck is not None)


def summarise(robot: str, watched: Sequence[Watch]) -> Gaze:
    """Over episodes of one match, or of many."""
    seen = np.concatenate([each.seen for each in watched])
    searches = [seconds for each in watched for seconds in _searches(each)]
    found = np.array([seconds for seconds in searches if seconds is not None])
    bearing, gaze, visible = np.hstack([np.array([w.bearing, w.gaze, w.seen])[:, w.upright] for w in watched])
    ahead, correlation = abs(bearing) < np.pi / 2, None
    if watched[0].turns and ahead.any() and min(np.ptp(gaze[ahead]), np.ptp(bearing[ahead])) > 1e-6:
        correlation = rounded(np.corrcoef(gaze[ahead], bearing[ahead])[0, 1])
    return Gaze(
        robot=robot,
        subject=watched[0].subject,
        frames=len(seen),
        in_view_share=rounded(seen.mean()),
        losses=len(searches),
        found=len(found),
        median_seconds_to_find=_median(found),
        mean_seconds_to_find=mean(found),
        longest_seconds_to_find=rounded(found.max()) if len(found) else None,
        ahead_share=mean(abs(bearing) < watched[0].half_width),
        median_gaze_error=_median(abs(np.angle(np.exp(1j * (gaze - bearing)), deg=True))),
        gaze_correlation=correlation,
        sectors=_sectors(np.degrees(bearing), np.degrees(gaze), visible),
    )


def _searches(watch: Watch) -> Iterator[float | None]:
    """For each loss, the seconds from the first frame without it to the first with it again, or None."""
    gaps = np.flatnonzero(np.diff(watch.time) > GAP_SECONDS) + 1
    for time, seen in zip(np.split(watch.time, gaps), np.split(watch.seen, gaps), strict=True):
        change = np.diff(seen.astype(int), prepend=0)
        sightings = time[change > 0]
        for lost in time[change < 0]:
            later = sightings[sightings > lost]
            if (later[0] if len(later) else time[-1]) - lost >= BLINK_SECONDS - 1e-6:
                yield float(later[0] - lost) if len(later) else None


def _sectors(bearing: np.ndarray, gaze: np.ndarray, seen: np.ndarray) -> list[Sector]:
    count = 360 // SECTOR_DEGREES
    index = ((bearing + 180) // SECTOR_DEGREES).clip(0, count - 1)
    members = (((number + 0.5) * SECTOR_DEGREES - 180, index == number) for number in range(count))
    return [Sector(middle, mean(own) or 0.0, mean(seen[own]), _median(gaze[own])) for middle, own in members]


def _median(values: np.ndarray) -> float | None:
    return rounded(np.median(values)) if len(values) else None
