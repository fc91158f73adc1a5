"""Rosters whose lengths are in other units, or whose things stand outside the arena."""

import pytest

from rondo_core.errors import RondoError
from tests.deploy_ros.conftest import TEAMS
from tests.deploy_ros.drivers import supervise
from tests.deploy_ros.messages import pose
from tests.deploy_ros.toy_drone import write_toy_drone
from tests.deploy_ros.toy_humanoid import write_toy_humanoid


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (TEAMS + "arena: {size: [300, 300]}", "line 4: arena.size: 300 × 300 m would leave no geofence"),
        (TEAMS + "arena: {size: [118, 79]}", "lengths are in metres"),
        (TEAMS + "arena: {obstacle_radius: 8}\nobstacles: [box]", "arena.obstacle_radius: leaves no room"),
        (TEAMS + "guard: {geofence_margin: 8}", "guard.geofence_margin: leaves no room"),
        (TEAMS + "game: {capture_radius: 30}", "game.capture_radius"),
        (TEAMS + "obstacles: [[0, 0], [60, -50]]", r"obstacles.1: \[60, -50\] is outside the arena of 3 × 3 m"),
        (TEAMS + "obstacles: [[0, 1.6]]", "is outside the arena"),
        ("blue: [{name: blue1, start: [50, 0, 0]}]\nred: [red1]", "blue.0.start: .* is outside the arena"),
        ("blue: [blue1]\nred: [{name: red1, start: [0, 0, 90]}]", "red.0.start: .* in radians"),
    ],
)
def test_they_are_refused(deploy, roster, message):
    with pytest.raises(RondoError, match=message):
        deploy(roster)


def test_so_are_a_drones_ceiling_and_a_walkers_arena_in_centimetres(deploy, policy):
    write_toy_drone(policy)
    with pytest.raises(RondoError, match=r"guard\.ceiling: is no ceiling"):
        deploy(TEAMS + "guard: {ceiling: 110}")
    write_toy_humanoid(policy, "walk")
    with pytest.raises(RondoError, match="would leave no geofence"):
        deploy("blue: [blue1]\narena: {size: [200, 200]}")
    assert deploy("blue: [blue1]\narena: {size: [22, 14]}").arena.size == (22, 14)


def test_a_sports_hall_is_accepted(deploy):
    assert deploy(TEAMS + "arena: {size: [40, 20]}\nobstacles: [[19, -9]]").arena.obstacles == 1


def test_a_tracked_obstacle_outside_the_arena_keeps_a_robot_from_arming(deploy):
    supervisor = supervise(deploy(TEAMS + "obstacles: [box]"), "blue1")
    for now, x, objection in ((1.0, 1.6, "obstacle1 is at x = 1.60, y = 0.00, outside the arena"), (2.0, 1.4, "")):
        supervisor.watchdog_heard = now
        supervisor.tracked["obstacle1"].receive(pose(now, x, 0), now)
        supervisor.step(now, now)
        assert (supervisor.objection(now, now) or "").split(";")[0] == objection
