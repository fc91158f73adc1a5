"""No fault leaves a robot driving, and one that it can bear does not stop it."""

import math
import resource
import signal
import subprocess
import time

import pytest
from diagnostic_msgs.msg import DiagnosticStatus

from rondo_core.log.reader import read_log
from tests.ros.console import values, wait_for
from tests.ros.floor import PLACES, Floor

POLICY, WATCHDOG = "/blue1/policy", "/blue1/watchdog"
AT_ONCE = 3 * 0.1
"""Three control periods."""
AFTER_TIMEOUT = 0.5 + AT_ONCE


def plays_on(floor: Floor) -> bool:
    speeds = floor.speeds_over(1.2)
    return len(speeds) >= 8 and all(speeds)


def stays_stopped(floor: Floor) -> bool:
    return not any(floor.speeds_over(1.0)) and not floor.driving


@pytest.mark.parametrize(("source", "reason"), [("joints", "odometry is stale"), ("blue1", "pose is stale")])
def test_a_reading_that_goes_missing_stops_the_robot_until_it_is_back(driving, console, floor, source, reason):
    assert 0.3 < floor.seconds_to_stop(lambda: floor.silent.add(source)) < AFTER_TIMEOUT
    status = console.status(POLICY, reason)
    assert (status.level, values(status)["guard"]) == (DiagnosticStatus.ERROR, reason)
    floor.silent.clear()
    floor.wait_until_driving()


def test_a_fault_that_lasts_disarms_the_robot(driving, console, floor):
    floor.silent.add("blue1")
    console.status(POLICY, "disarmed: pose is stale")
    floor.silent.clear()
    assert stays_stopped(floor)
    console.arm()
    floor.wait_until_driving()


def test_readings_that_arrive_late_are_stale(driving, console, floor):
    assert floor.seconds_to_stop(lambda: floor.stamp_offsets.update(joints=-3.0)) < AFTER_TIMEOUT
    console.status(POLICY, "odometry is stale")


def test_nan_reaches_neither_the_motors_nor_the_memory(driving, console, floor):
    wheels = floor.wheels
    assert floor.seconds_to_stop(lambda: setattr(floor, "wheels", dict.fromkeys(wheels, math.nan))) < AT_ONCE
    console.status(POLICY, "odometry is not finite")
    floor.wheels = wheels
    floor.wait_until_driving()

    floor.places["red1"] = (math.nan, 0.0)
    assert plays_on(floor)
    assert floor.seconds_to_stop(lambda: floor.places.update(blue1=(math.inf, 0.0))) < AFTER_TIMEOUT
    console.status(POLICY, "gives a pose that is not finite")


def test_messages_out_of_order_are_ignored(driving, console, floor):
    floor.old_news = True
    assert plays_on(floor)
    assert not any(turn for *_, turn in floor.commands)
    wait_for(lambda: int(values(console.status(POLICY))["out_of_order"]) > 10, "them to be counted")


def test_joints_are_matched_by_name(driving, console, floor):
    # The toy policy turns as it reads that it turns: (0.14 - 0.06) m/s over 0.16 m.
    for wheels in (
        {"blue1/wheel_left_joint": 0.06, "blue1/wheel_right_joint": 0.14},
        {"lidar": 9.0, "wheel_right_joint": 0.14, "wheel_left_joint": 0.06},
    ):
        floor.wheels = wheels
        assert plays_on(floor)
        assert floor.commands[-1][2] == pytest.approx(0.5)
    assert floor.seconds_to_stop(lambda: setattr(floor, "wheels", {"wheel_left_joint": 0.0})) < AFTER_TIMEOUT
    console.status(POLICY, "lacks the joints wheel_right_joint")


def test_the_geofence_stops_the_robot(console, nodes, floor, policy):
    floor.places["blue1"] = (1.3, 0.0)
    nodes.launch("robot", policy=policy, namespace="blue1")
    console.arm()
    console.status(POLICY, "outside the geofence")
    assert stays_stopped(floor)
    assert 1.42 < floor.places["blue1"][0] < 1.42 + 0.11 * AT_ONCE


def test_a_clock_that_jumps_or_stops(console, nodes, policy):
    floor = Floor(console.node, clock=True)
    nodes.launch("robot", policy=policy, namespace="blue1", use_sim_time=True)
    console.arm()
    for offset, reason in ((-100, "the clock jumped by -"), (1000, "the clock jumped by +")):
        assert floor.seconds_to_stop(lambda offset=offset: setattr(floor, "clock_offset", offset)) < AT_ONCE
        console.status(POLICY, reason)
        time.sleep(0.5)
    assert floor.seconds_to_stop(lambda: floor.silent.update(["clock", "joints", *PLACES])) < AFTER_TIMEOUT
    console.status(POLICY, "the clock has stopped")


def test_a_sensor_whose_clock_jumps_ahead_does_not_block_later_readings(driving, console, floor):
    assert floor.seconds_to_stop(lambda: floor.stamp_offsets.update(blue1=3600.0)) < AFTER_TIMEOUT
    console.status(POLICY, "ahead of this clock")
    floor.stamp_offsets.clear()
    floor.wait_until_driving()


def test_the_robot_plays_on_without_a_teammate(driving, console, nodes, floor):
    floor.silent.update(["blue2", "obstacle1"])
    assert console.status(POLICY, "driving: no pose of blue2").level == DiagnosticStatus.WARN
    assert plays_on(floor)
    nodes.end()
    decisions = read_log(*nodes.folder.glob("logs/*.mcap")).decisions["blue1"]
    first, last = decisions[0][1].readings, decisions[-1][1].readings
    assert (first["teammates"][0, -1], last["teammates"][0, -1]) == (1, 0)
    ahead = PLACES["obstacle1"][0] - floor.places["blue1"][0]
    assert last["obstacles"][0] == pytest.approx([ahead, 1.0, 0.15, 1], abs=0.03), "an obstacle stays where it was seen"


def test_a_referee_that_dies_stops_the_robot(playing, console, nodes, floor):
    assert floor.seconds_to_stop(nodes["/referee"].kill) < AFTER_TIMEOUT
    console.status(POLICY, "disarmed: referee is stale")
    assert stays_stopped(floor)
    console.status("/recorder", "last log")


def test_a_log_that_cannot_grow_does_not_stop_the_robot(driving, console, nodes, floor):
    resource.prlimit(nodes[POLICY].pid, resource.RLIMIT_FSIZE, (1, 1))
    assert "driving" in console.status(POLICY, "File too large").message
    assert plays_on(floor)
    assert floor.seconds_to_stop(nodes[POLICY].terminate) < AT_ONCE
    assert nodes[POLICY].wait(20) == 0


def test_a_full_disk_does_not_stop_the_robot(console, nodes, floor, policy):
    (nodes.folder / "logs").mkdir()
    small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=24k none logs && exec "$@"', "sh"]
    if subprocess.run([*small_disk, "true"], cwd=nodes.folder, capture_output=True).returncode:
        pytest.skip("this user may not mount a small disk")
    nodes.launch("robot", wrapper=small_disk, policy=policy, namespace="blue1")
    console.arm()
    assert "driving" in console.status(POLICY, "No space left on device").message
    assert plays_on(floor)
    console.call("/blue1/disarm")
    console.arm()
    console.status(POLICY, "driving: cannot write a log")
    assert plays_on(floor)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda each: each.name)
def test_a_signal_sends_a_stop_and_closes_the_log(driving, console, nodes, floor, number):
    assert floor.seconds_to_stop(lambda: nodes[POLICY].send_signal(number)) < AT_ONCE
    console.status(POLICY, f"ended by {number.name}")
    assert nodes[POLICY].wait(20) == 0
    assert not floor.driving
    log = read_log(*nodes.folder.glob("logs/*.mcap"))
    assert log.complete
    assert [event.kind for _, event in log.events] == ["start", "end"]


def test_nodes_do_not_outlive_what_started_them(console, nodes, floor, policy):
    nodes.launch("robot", wrapper=["sh", "-c", '"$@"; exit', "sh"], policy=policy, namespace="blue1")
    console.arm()
    assert floor.seconds_to_stop(lambda: [shell.kill() for shell in nodes.values()]) < AT_ONCE
    console.status(POLICY, "the process that started it has ended")


def test_the_watchdog_stops_a_robot_whose_policy_node_is_killed(driving, console, nodes, floor):
    time.sleep(2)
    killed = time.time()
    assert floor.seconds_to_stop(nodes[POLICY].kill) < AFTER_TIMEOUT
    assert console.status(WATCHDOG, "the policy node is silent").level == DiagnosticStatus.ERROR
    log = read_log(*nodes.folder.glob("logs/*.mcap"))
    assert not log.complete
    assert killed - log.decisions["blue1"][-1][0] < 1


def test_the_watchdog_stops_a_robot_whose_policy_node_hangs(driving, console, nodes, floor):
    assert floor.seconds_to_stop(lambda: nodes[POLICY].send_signal(signal.SIGSTOP)) < AFTER_TIMEOUT
    console.status(WATCHDOG, "the policy node is silent")
    time.sleep(2)
    nodes[POLICY].send_signal(signal.SIGCONT)
    console.status(POLICY, "disarmed: the node hung")
    assert stays_stopped(floor)


def test_a_watchdog_that_is_ended_sends_a_last_stop(driving, nodes, floor):
    """As when a launch ends because the policy node died."""
    assert floor.seconds_to_stop(lambda: (nodes[POLICY].kill(), nodes[WATCHDOG].terminate())) < AT_ONCE


def test_the_robot_does_not_drive_unwatched(driving, console, nodes, floor):
    console.status(POLICY, "driving")
    since = len(console.statuses[POLICY])  # It may have said the same as it started.
    assert floor.seconds_to_stop(nodes[WATCHDOG].kill) < AFTER_TIMEOUT
    console.status(POLICY, "disarmed: watchdog is stale", since)
    assert "watchdog is stale" in console.call("/blue1/arm").message
