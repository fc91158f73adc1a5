"""A robot whose motion is worked out here, under motion capture that can be made to lie."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import spatial_pose

UP, Y_UP = np.array([0, 0, 9.81]), Rotation.from_euler("x", -90, degrees=True)


class Body:
    """A robot and its supervisor. `report` turns its measured place and attitude into those that are published."""

    rate = 10

    def __init__(self, deployment, place):
        self.supervisor, self.rng, self.now = supervise(deployment, "blue1"), np.random.default_rng(0), 100.0
        self.place, self.attitude = np.array(place, float), Rotation.identity()
        self.others = {"blue2": (-1, -1, 0.1), "red1": (1, -1, 0.1), "obstacle1": (0, 1, 0), "ball": (1, 1, 0.05)}
        self.report, self.noise, self.silent = lambda place, attitude: (place, attitude), 0.002, set()
        self.command, self.late = np.zeros(0), 0.0

    def capture(self):
        jitter = Rotation.from_rotvec(self.rng.normal(0, self.noise, 3))
        self.measured = self.rng.normal(self.place, self.noise), self.attitude * jitter
        place, attitude = self.report(*self.measured)
        poses = {name: (self.rng.normal(each, self.noise),) for name, each in self.others.items()}
        poses["blue1"] = place, attitude.as_quat(scalar_first=True)
        for name in self.supervisor.tracked.keys() - self.silent:
            self.supervisor.tracked[name].receive(spatial_pose(self.now - self.late, *poses[name]), self.now)

    def run(self, seconds):
        """How long it played for, if it stopped."""
        for step in range(round(seconds * self.rate)):
            for _ in range(2):
                self.now += 0.5 / self.rate
                self.move(0.5 / self.rate)
                self.capture()
            self.supervisor.watchdog_heard = self.now
            self.command = self.supervisor.step(self.now, self.now).command
            if self.supervisor.fault:
                return (step + 1) / self.rate
        return None

    def play(self):
        self.run(1)
        assert self.supervisor.objection(self.now, self.now) is None
        self.supervisor.arm(self.now, self.now)
        assert self.run(1) is None
        return self

    def assert_stops(self, why):
        assert (self.run(1) or math.inf) <= 1 and why in self.supervisor.fault
        for _ in range(25 * self.rate // 10):
            self.run(1 / self.rate)
            assert self.supervisor.state != "driving"
        assert not self.supervisor.armed


def freeze(robot, noise=0.0):
    place, attitude = robot.measured
    robot.report = lambda *_: (robot.rng.normal(place, noise), attitude)


def swap(robot):
    robot.report = lambda *_: (robot.rng.normal(robot.others["blue2"], 0.002), Rotation.identity())
