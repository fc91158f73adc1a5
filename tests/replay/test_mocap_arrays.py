"""Bags whose motion capture is one message with every body in it."""

import json
import math
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from rondo_replay.match.bags import gathering
from tests.replay import bags
from tests.replay.bags import ARRAY_TOPICS, EPOCH, as_array, drive, obedient, write_bag
from tests.replay.test_bags import read, ticks


@pytest.mark.parametrize("driver", ARRAY_TOPICS)
def test_the_bodies_are_found_without_a_roster_and_the_delay_on_their_own_clock(tmp_path, replay, driver):
    rows = as_array(obedient(8, mocap=lambda _: -0.25), driver)
    rows += [(EPOCH + 1, "/tf", bags.transforms(EPOCH + 1, "odom", base_footprint=bags.pose(0, 9, 9).pose))]
    bag = write_bag(tmp_path / "run", [row for row in rows if "odom" not in row[1]])
    result = json.loads(replay(bag, "--profile", "turtlebot3", "--json")[1])
    [robot] = result["robots"]
    assert (robot["name"], robot["delay"]) == ("blue1", pytest.approx(0.1, abs=0.006))
    assert robot["distance"] > 0.2
    assert not any("base_footprint" in line for line in result["warnings"])


@pytest.mark.parametrize("driver", ARRAY_TOPICS)
def test_a_roster_names_them_in_a_bag_that_defines_no_types(tmp_path, driver):
    (roster := tmp_path / "lab.yaml").write_text(
        f"profile: turtlebot3\nmocap: {driver}\nblue: [{{name: blue1, mocap: 7}}]\nred: [{{name: fox, mocap: red1}}]\n"
    )
    bag = write_bag(tmp_path / "run", as_array(drive(1), driver, {"blue1": "7"}), "SQLITE3")
    with closing(sqlite3.connect(next(bag.glob("*.db3")))) as database:
        database.execute("DROP TABLE message_definitions")
    log = read(bag, None, roster)
    assert ticks(log) == list(range(21))
    np.testing.assert_allclose(log.poses["fox"][:, 1:3], [[1, 0.5]] * 21)


def test_an_array_that_the_roster_does_not_name_is_pointed_out(tmp_path):
    (roster := tmp_path / "lab.yaml").write_text("profile: turtlebot3\nblue: [blue1]\n")
    log = read(write_bag(tmp_path / "run", as_array(drive(1), "mocap4r2")), None, roster)
    assert "has motion capture on /rigid_bodies, which the roster's 'mocap' does not name" in log.notes


def test_a_static_transform_that_comes_late_places_all_the_poses(tmp_path):
    link = bags.transforms(EPOCH, "arena", world=bags.pose(0, 1, 2, math.pi / 2).pose)
    rows = [*as_array(drive(1), "motion_capture_tracking"), (EPOCH + 0.5, "/tf_static", link)]
    np.testing.assert_allclose(
        read(write_bag(tmp_path / "run", rows)).poses["red1"][:, 1:], [[0.5, 3, math.pi / 2]] * 21
    )


def test_a_hidden_body_that_is_repeated_leaves_a_gap(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.001, (61, 3))
    noise[40:50] = noise[39]
    times = EPOCH + np.arange(61) / 20
    rows = [
        (time, "/vrpn_mocap/red1/pose", bags.pose(time, x, y, z=z))
        for time, (x, y, z) in zip(times, noise, strict=True)
    ]
    log = read(write_bag(tmp_path / "run", as_array(rows, "tf") + drive(mocap=False)))
    np.testing.assert_allclose(log.poses["red1"][:, 0], np.delete(times, range(40, 50)), rtol=0, atol=1e-6)
    assert any(note.startswith("has 10 of no use for 'red1' on /tf: the first repeats") for note in log.notes)


@pytest.mark.parametrize("driver", ["tf", "mocap4r2"])
def test_only_the_bodies_of_the_match_are_kept_and_counted(tmp_path, monkeypatch, driver):
    """The driver of the robot `fox` is first heard after half of its poses."""
    rows = [row for row in drive(1, "/fox") if row[1].startswith("/vrpn") or row[0] > EPOCH + 0.5]
    times = sorted({row[0] for row in rows})
    rows += [(time, f"/vrpn_mocap/link{n}/pose", bags.pose(time, n, 0)) for time in times for n in range(10)]
    monkeypatch.setattr(gathering, "MAX_MESSAGES", 70)
    log = read(write_bag(tmp_path / "run", as_array(rows, driver, {"blue1": "fox"})))
    assert {body: len(poses) for body, poses in log.poses.items()} == {"fox": 21, "red1": 21}
    assert any("link0" in note for note in log.notes) == (driver != "tf")


@pytest.mark.parametrize("source", ["/vrpn_mocap/blue1/pose", "/blue1/pose"])
@pytest.mark.parametrize("turned", [0.0, 1.0])
def test_a_drones_commands_are_in_its_own_frame(tmp_path, source, turned):
    """It faces along y of its driver's frame, which is `turned` in the arena's; later it faces along -x."""
    rows = [(EPOCH, "/tf_static", bags.transforms(EPOCH, "arena", world=bags.pose(0, 0, 0, turned).pose))]
    for tick in range(20):
        time, velocity = EPOCH + tick / 10, bags.twist(0.1, 0.0)
        velocity.linear.y, velocity.linear.z = 0.4, 0.2
        pose = bags.pose(time, 0.0, tick / 25, math.pi / 2 if tick < 10 else math.pi, 1.0)
        pose.header.frame_id = "world"
        command = bags.new("geometry_msgs/TwistStamped", bags.header(time), velocity)
        rows += [(time, source, pose), (time, "/blue1/cmd_velocity_world", command)]
    log = read(write_bag(tmp_path / "run", rows), "crazyflie-standard")
    commands = [step.command for _, step in log.decisions["blue1"]]
    np.testing.assert_allclose(commands, [[0.4, -0.1]] * 10 + [[-0.1, -0.4]] * 10, atol=1e-5)
