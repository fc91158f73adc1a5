"""A policy that always drives on, and a lidar that sees what is in its way."""

import math
import re

import numpy as np
import pytest

from benchmarks.faults.collisions import TOUCH, match
from rondo_core.errors import RondoError
from rondo_core.guard import SPEED_SHARE, CollisionSettings, held_back
from rondo_core.policy_file import PolicyFile
from rondo_ros.config.deployment import PROFILES
from rondo_ros.control.collision_monitor import CollisionMonitor
from rondo_ros.control.preflight import Endpoint, findings
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import joints, pose, scan
from tests.deploy_ros.toy_policy import write_toy_policy

EPOCH, RADIUS, MOUNT = 1.8e9, 0.105, -0.032
ALONE = TEAMS + "referee: false\n"


class Corridor:
    """blue1 drives along x from 0, towards a post. Its lidar scans at 5 Hz, and is blind within 0.16 m."""

    def __init__(self, deployment, post=0.6, poses=None):
        self.supervisor, self.post, self.poses = supervise(deployment, "blue1"), post, poses or {}
        self.x = self.speed = self.seconds = 0.0
        self.falsify, self._rng = lambda ranges: ranges, np.random.default_rng(0)
        self.supervisor.arm(EPOCH, 0)

    def ranges(self):
        rays, offset = np.exp(1j * np.radians(np.arange(360))), self.post - self.x - MOUNT
        chord = 0.05**2 - (offset * rays.imag) ** 2
        hits = np.where((chord > 0) & (offset * rays.real > 0), offset * rays.real - np.sqrt(abs(chord)), 3)
        return np.where(hits < 0.16, 0, hits + self._rng.normal(0, 0.001, 360))

    def run(self, seconds):
        supervisor = self.supervisor
        for _ in range(round(10 * seconds)):
            self.seconds, self.x = self.seconds + 0.1, self.x + 0.1 * self.speed
            now, supervisor.watchdog_heard = EPOCH + self.seconds, self.seconds
            wheels = joints(now, wheel_left_joint=self.speed, wheel_right_joint=self.speed)
            supervisor.sensors["odometry"].receive(wheels, now)
            for name, place in {"blue1": (self.x, 0), **self.poses}.items():
                supervisor.bodies.streams[name].receive(pose(now, *place), now)
            if supervisor.lidar and round(10 * self.seconds) % 2 and (sent := self.falsify(self.ranges())) is not None:
                supervisor.lidar.stream.receive(scan(now, sent), now)
            decision = supervisor.step(now, self.seconds)
            self.speed = decision.command[0]
        return decision

    def findings(self, publishers=None):
        offers = publishers or {}
        now = EPOCH + self.seconds
        return [*findings(self.supervisor, lambda topic: offers.get(topic, []), lambda _: [], now, self.seconds)]

    @property
    def gap(self):
        return self.post - 0.05 - self.x - RADIUS


def test_it_slows_and_stops_short_of_a_post_and_drives_on_when_that_has_gone(deploy):
    corridor = Corridor(deploy(ALONE))
    assert corridor.run(1).command[0] > 0.08 and not corridor.supervisor.concerns
    decision = corridor.run(11)
    assert corridor.gap == pytest.approx(0.05, abs=0.005) and decision.command[0] < 0.005
    assert decision.fault is None and "something ahead" in corridor.supervisor.concerns[0]
    assert decision.readings["last_command"][0] < 0.005
    assert decision.readings["scan"][0] == pytest.approx([RADIUS + corridor.gap, 0, 1], abs=0.015)
    corridor.post = 5
    assert corridor.run(0.3).command[0] > 0.08


def test_it_stays_stopped_when_the_post_comes_too_near_to_be_seen(deploy):
    corridor = Corridor(deploy(ALONE))
    corridor.run(10)
    corridor.post -= 0.045
    corridor.falsify = lambda ranges: np.where(ranges < 1, 0, ranges)
    corridor.run(5)
    assert corridor.gap > 0


def test_what_the_roster_lists_is_left_to_the_policy_while_its_pose_comes(deploy):
    corridor = Corridor(deploy(ALONE), poses={"red1": (0.6, 0)})
    assert corridor.run(4).command[0] > 0.08 and corridor.gap < 0.08
    corridor = Corridor(deploy(ALONE), poses={"red1": (0.6, 0)})
    corridor.run(1)
    corridor.poses = {}
    assert corridor.run(10).command[0] < 0.01 and corridor.gap > 0.045


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda ranges: None, "lidar scan is stale"),
        (lambda ranges: np.full(360, 2.0), "lidar scan is stale: /blue1/scan repeats one scan exactly"),
        (lambda ranges: 0 * ranges, "lidar scan is stale: /blue1/scan has lost nearly all its returns"),
    ],
)
def test_a_lidar_that_fails_stops_the_robot_within_a_second(deploy, fault, reason):
    corridor = Corridor(deploy(ALONE), post=5)
    assert corridor.run(1).command.any()
    corridor.falsify = fault
    assert not corridor.run(1).command.any() and corridor.supervisor.fault.startswith(reason)


def test_it_minds_what_came_too_near_while_it_was_disarmed(deploy):
    corridor = Corridor(deploy(ALONE), post=0.3)
    corridor.supervisor.disarm()
    for _ in range(7):
        corridor.post -= 0.02
        corridor.run(0.2)
    corridor.run(5)
    corridor.supervisor.arm(EPOCH + corridor.seconds, corridor.seconds)
    assert corridor.ranges()[0] == 0 and not corridor.run(2).command[0] and corridor.gap > 0


def test_a_robot_plays_without_a_lidar_but_not_once_it_has_heard_one(deploy):
    corridor = Corridor(deploy(ALONE), post=5)
    corridor.falsify = lambda ranges: None
    decision = corridor.run(1)
    assert decision.command[0] > 0.08 and "scan" not in decision.readings
    corridor.falsify = lambda ranges: ranges
    corridor.run(1)
    corridor.falsify = lambda ranges: None
    corridor.run(9)
    assert not corridor.supervisor.armed
    assert any("is silent" in each and "/blue1/scan" in each for each in corridor.findings())


def test_it_does_not_arm_beside_a_lidar_that_is_advertised_and_silent(deploy):
    corridor = Corridor(deploy(ALONE))
    assert not any("scan" in each for each in corridor.findings())
    lidar = Endpoint("sensor_msgs/msg/LaserScan", "best_effort", "volatile")
    assert "/blue1/scan is silent, though it has a publisher" in corridor.findings({"/blue1/scan": [lidar]})


def test_two_wheels_keep_their_turn_and_a_car_its_arc(policy):
    limits, slowed = PolicyFile(policy).spec.limits, {SPEED_SHARE: np.array([0.25])}
    assert held_back(np.array([0.2, 1]), limits, slowed).tolist() == [0.05, 1]
    assert held_back(np.array([0.2, 1]), limits.with_wheels(None), slowed).tolist() == [0.05, 0.25]


@pytest.mark.parametrize(
    ("setting", "gap"), [("{margin: 0.2, seconds: 0.5}", 0.2), ("true", 0.05), ("false", -0.55), ("off", -0.55)]
)
def test_a_roster_sets_the_margin_or_does_without(deploy, setting, gap):
    corridor = Corridor(deploy(ALONE + f"guard: {{collision_monitor: {setting}}}"))
    corridor.run(10)
    assert corridor.gap == pytest.approx(gap, abs=0.01 if gap > 0 else 0.1)


def test_a_policy_that_reads_a_scan_does_not_play_without_one(deploy, policy, tmp_path):
    write_toy_policy(policy, sectors=8)
    corridor = Corridor(deploy(ALONE + "guard: {collision_monitor: false}"))
    corridor.falsify = lambda ranges: None
    assert corridor.run(0.4).fault == "lidar scan is missing"
    corridor.falsify = lambda ranges: ranges
    decision = corridor.run(0.2)
    assert decision.fault is None and decision.readings["scan"].shape == (8, 3)
    shipped = corridor.supervisor.hardware.profile.model_copy(update={"scan": None})
    (tmp_path / "bare.yaml").write_text(shipped.model_dump_json())
    with pytest.raises(RondoError, match="has no 'scan'"):
        deploy(ALONE + "profile: bare.yaml").hardware("blue1")


@pytest.mark.parametrize(
    ("scan", "guard", "message"),
    [
        ("{mount: [-32, 0, 0]}", "{}", "scan.mount is 32 m from the centre"),
        ("{mount: [0, 0, 90]}", "{}", "give it in radians"),
        ("{rate: 300}", "{}", "scan.rate: should be less"),
        ("{}", "{collision_monitor: {margin: 5}}", "guard.collision_monitor.margin: should be less"),
    ],
)
def test_other_units_are_refused(deploy, tmp_path, scan, guard, message):
    shipped = (PROFILES / "turtlebot3.yaml").read_text()
    (tmp_path / "mine.yaml").write_text(re.sub("(?m)^scan: .*", f"scan: {scan}", shipped))
    with pytest.raises(RondoError, match=message):
        deploy(ALONE + f"profile: mine.yaml\nguard: {guard}").hardware("blue1")


@pytest.mark.parametrize("holonomic", [False, True])
def test_no_return_is_approached_too_fast_and_the_nearest_miss_binds(holonomic):
    rng, monitor = np.random.default_rng(0), CollisionMonitor(CollisionSettings(), RADIUS, holonomic)
    for _ in range(200):
        returns = rng.uniform(0.1, 0.6, 5) * np.exp(1j * rng.uniform(0, math.tau, 5))
        command = rng.uniform(-0.4, 0.4, 2)
        share = monitor.speed_share(command, returns, lambda point: False)
        velocity = share * complex(command[0], command[1] if holonomic else 0)
        closing = (abs(returns) - abs(returns - 1e-6 * velocity)) / 1e-6
        spare = (abs(returns) - RADIUS - 0.05).clip(0) - closing
        assert 0 <= share <= 1 and spare.min() > -1e-5 and (share == 1 or spare.min() < 1e-5)


@pytest.mark.slow
def test_simulated_pursuers_run_into_unlisted_obstacles_only_without_it():
    assert match(0, False, "lds-01")["gap"] < TOUCH
    assert min(match(0, True, lidar)["gap"] for lidar in ("lds-01", "lds-02")) > 0.01
