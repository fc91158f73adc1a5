"""Matches whose every figure is known by construction."""

import argparse
import math

import numpy as np
import pytest

from rondo_core.arena import Arena
from rondo_core.controller import Decision
from rondo_core.games.pursuit import PursuitRules
from rondo_core.games.soccer import SoccerRules
from rondo_core.log.format import Entrant, Event, MatchInfo
from rondo_core.log.writer import LogWriter
from rondo_launch.commands import replay as command


class Chase:
    """Episodes of 2 s, logged at 10 Hz, each starting 0.1 s after the one before ends.

    The evader stands at (0.5, 0.5). The hunter drives at it along y = 0.5 at 0.2 m/s, sees it in the second
    half, and captures it in every other episode. The circler rounds (-1, -1) at 0.25 m/s and sees nothing.
    """

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def info(names=("blue1", "blue2", "red1"), **changes):
        robots = [Entrant(name=name, team=int(name == names[-1]), radius=0.12) for name in names]
        values = {
            "source": "simulation",
            "game": PursuitRules(seconds=2, capture_radius=0.3),
            "arena": Arena(size=(4, 4), obstacles=1, obstacle_radius=0.2),
            "robots": robots,
            "control_rate": 10,
        }
        return MatchInfo(**values | changes)

    def write(self, name="match.mcap", *, episodes=2, origin=0, steps=None, deciding=(0, 1), shift=0, **info):
        """Log the `steps` given, with the decisions of the robots numbered in `deciding`."""
        info, path = self.info(**info), self.folder / name
        names = [robot.name for robot in info.robots]
        with LogWriter(path, info) as log:
            for tick in range(21 * episodes) if steps is None else steps:
                (episode, step), time = divmod(tick, 21), origin + tick * 10**8
                x, angle = -0.2 + 0.02 * step, 0.05 * step
                log.pose(names[0], time, x + shift, 0.5, 0.0)
                log.pose(names[1], time, math.cos(angle) / 2 - 1, math.sin(angle) / 2 - 1, angle + math.pi / 2)
                log.pose(names[2], time, 0.5, 0.5, 0.0)
                if step == 0:
                    log.pose("obstacle1", time, 1.0, -1.0 if episode % 2 == 0 else 1.5, 0.0)
                    log.event(time, Event(kind="start"))
                if step == 20:
                    if episode % 2 == 0:
                        log.event(time, Event(kind="capture", robots=(names[0], names[2])))
                    log.event(time, Event(kind="end", winner="red" if episode % 2 else "blue"))
                    continue
                for robot in deciding:
                    rows = np.array([[0.5 - x, 0, 0, 0, 1]]) * (robot == 0 and step >= 10)
                    fault = "odom is stale" if robot == 1 and step in (5, 6, 7) else None
                    log.decision(names[robot], time, Decision({"opponents": rows}, np.zeros(2), step, fault))
        return path


class Kickabout:
    """Soccer at 10 Hz in a 4 m square, with goal lines at x = ±1.5. Each episode starts 0.1 s after the last ends.

    In a goal's episode the ball rolls from the centre into the net at 1.6 m/s, for 1 s. In a draw's it rolls along
    y = 0.6 from x = 0.5 to 0.6, is moved at 1 s to the spot (0.75, 0.75), too short a way to look like a jump,
    and lies there until 2 s. Robots stand in a row along y = -1, from x = -1, 0.5 m apart, facing +y.
    """

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def info(teams=(2, 1), **changes):
        robots = [
            Entrant(name=f"{colour}{number + 1}", team=team, radius=0.15)
            for team, colour in enumerate(("blue", "red"))
            for number in range(teams[team])
        ]
        game, arena = SoccerRules(seconds=2, border=0.5, goal_width=1), Arena(size=(4, 4), obstacles=0)
        values = {"source": "simulation", "game": game, "arena": arena, "robots": robots, "control_rate": 10}
        return MatchInfo(**values | changes)

    def write(self, name="soccer.mcap", *, winners=("blue", "draw", "red"), ball=True, ends=True, origin=0, **info):
        info, path, time = self.info(**info), self.folder / name, origin
        with LogWriter(path, info) as log:
            for winner in winners:
                log.event(time, Event(kind="start"))
                for step in range(21 if winner == "draw" else 11):
                    for number, robot in enumerate(info.robots):
                        log.pose(robot.name, time, number / 2 - 1, -1.0, math.pi / 2)
                    stuck = (0.5 + 0.01 * step, 0.6) if step <= 10 else (0.75, 0.75)
                    place = {"blue": (0.16 * step, 0.0), "red": (-0.16 * step, 0.0), "draw": stuck}[winner]
                    if ball:
                        log.pose("ball", time, *place, 0.0)
                    if step == 10:
                        restart = Event(kind="restart", spot=(0.75, 0.75))
                        log.event(time, restart if winner == "draw" else Event(kind="goal", team=winner))
                    time += 10**8
                if ends:
                    log.event(time - 10**8, Event(kind="end", winner=winner))
        return path


class Tumbles:
    """One episode of OP3s at 10 Hz: soccer in 6 × 5 m, unless a solo game is given.

    Blue walks along y = 0 from x = -0.5 at 0.2 m/s, swaying at its cadence and bending a knee ever further, and lies
    on its face within each span of `down`. Red stands at (0.6, 0.3), and the ball lies at (0.3, 0).
    """

    def __init__(self, folder):
        self.folder = folder

    def write(
        self,
        name="op3.mcap",
        *,
        game=None,
        seconds=2,
        down=(),
        winner="draw",
        steps=None,
        flat=False,
        poses=True,
        view=None,
        **entry,
    ):
        entry = {"radius": 0.12, "model": "op3", "joints": ("l_knee",)} | entry
        robots = [
            Entrant(name=each, team=team, **entry) for team, each in enumerate(["blue1", "red1"][: 1 if game else 2])
        ]
        arena = Arena(size=(1000, 1000) if game else (6, 5), obstacles=0)
        rules = game or SoccerRules(border=0.5, ball_radius=0.07)
        info = MatchInfo(source="simulation", game=rules, arena=arena, robots=robots, control_rate=10)
        last, up = round(10 * seconds), {} if flat else {"z": 0.253}
        with LogWriter(self.folder / name, info) as log:
            for step in steps or range(last + 1):
                time, sway = step * 10**8, 0.02 * math.sin(math.tau * 2.3 * step / 10)
                lies = any(start <= step / 10 < end for start, end in down)
                attitude = {"z": 0.07, "orientation": (0.5**0.5, 0, 0.5**0.5, 0)} if lies else up
                if step in (0, last):
                    log.event(time, Event(kind="end", winner=winner) if step else Event(kind="start"))
                log.joints("blue1", time, ["l_knee"], [0.96 + step / 100])
                if view:
                    log.decision(
                        "blue1", time, Decision({"image": np.full((30, 40, 3), view, np.uint8)}, np.zeros(1), 0)
                    )
                if poses:
                    log.pose("blue1", time, 0.02 * step - 0.5, sway, 0.0, **attitude)
                if not game:
                    log.pose("red1", time, 0.6, 0.3, math.pi, **up)
                    log.pose("ball", time, 0.3, 0.0, 0.0)
        return self.folder / name


@pytest.fixture
def tumbles(tmp_path):
    return Tumbles(tmp_path)


@pytest.fixture
def kickabout(tmp_path):
    return Kickabout(tmp_path)


@pytest.fixture
def chase(tmp_path):
    return Chase(tmp_path)


@pytest.fixture
def replay(capsys):
    """Run the command; returns its exit code, standard output and standard error."""

    def run(*arguments):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        return command.run(parser.parse_args(list(map(str, arguments)))), *capsys.readouterr()

    return run
