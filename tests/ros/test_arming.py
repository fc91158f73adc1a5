"""Arming, disarming and the emergency stop, for one robot and for the team."""

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool

from tests.ros.console import values, wait_for
from tests.ros.floor import Floor

POLICY = "/blue1/policy"
AT_ONCE = 0.3


def lifecycle_state(console) -> str:
    return console.call(f"{POLICY}/get_state", GetState).current_state.label


def change(console, transition: int) -> bool:
    return console.call(f"{POLICY}/change_state", ChangeState, transition=Transition(id=transition)).success


def test_it_starts_disarmed_and_follows_the_lifecycle(console, nodes, policy):
    floor = Floor(console.node, command_type=Twist)
    nodes.launch("robot", policy=policy, profile="turtlebot3-twist", namespace="blue1")
    wait_for(lambda: console.status(POLICY).message == "disarmed", "a clean pre-flight check")
    assert lifecycle_state(console) == "inactive"
    assert floor.commands, "it stops a robot that an earlier node may have left driving"
    assert not any(speed for _, speed, _ in floor.commands)
    wait_for(lambda: not floor.speeds_over(0.5), "cmd_vel to be left to others")

    assert change(console, Transition.TRANSITION_ACTIVATE)
    floor.wait_until_driving()
    assert floor.commands[-1][1] == pytest.approx(0.1, abs=0.011)
    assert len(floor.speeds_over(3)) == pytest.approx(30, abs=2)
    status = console.statuses[POLICY][-1]
    figures = values(status)
    assert (status.level, status.message, status.hardware_id) == (DiagnosticStatus.OK, "driving", "blue1")
    assert float(figures["rate_hz"]) == pytest.approx(10, abs=1)
    assert float(figures["inference_ms"]) > 0
    assert all(0 <= float(figures[f"age_s/{name}"]) < 0.5 for name in ("odometry", "pose", "blue2", "red1"))

    assert floor.seconds_to_stop(lambda: console.call("/blue1/disarm")) < AT_ONCE
    assert lifecycle_state(console) == "inactive"
    assert change(console, Transition.TRANSITION_CLEANUP)
    console.arm()
    assert lifecycle_state(console) == "active"
    assert floor.seconds_to_stop(lambda: change(console, Transition.TRANSITION_ACTIVE_SHUTDOWN)) < AT_ONCE
    assert nodes[POLICY].wait(20) == 0


def test_the_emergency_stop_is_latched(driving, console, floor):
    buttons = [console.node.create_publisher(Bool, "/estop", qos) for qos in (10, qos_profile_sensor_data)]
    wait_for(lambda: all(button.get_subscription_count() for button in buttons), "the buttons to connect")
    presses = [lambda: console.call("/blue1/estop")]
    presses += [lambda button=button: button.publish(Bool(data=True)) for button in buttons]
    for press in presses:
        seen = len(console.statuses[POLICY])
        assert floor.seconds_to_stop(press) < AT_ONCE
        assert console.status(POLICY, "emergency stop", seen).level == DiagnosticStatus.ERROR
        buttons[0].publish(Bool(data=False))
        assert "the emergency stop is latched" in console.call("/blue1/arm").message
        assert not change(console, Transition.TRANSITION_ACTIVATE)
        assert console.call("/blue1/release").message == "disarmed"
        assert not any(floor.speeds_over(0.5))
        console.arm()


def test_the_team_is_stopped_at_once_though_one_robot_does_not_answer(playing, console, floor):
    answers = []
    assert floor.seconds_to_stop(lambda: answers.append(console.call("/team/estop"))) < AT_ONCE
    assert not answers[0].success
    assert answers[0].message == "blue1: emergency stop\nblue2: no answer"
    assert "blue1: the emergency stop is latched" in console.call("/team/arm").message
    console.call("/team/release")
    assert not floor.driving
    console.call("/team/arm")
    assert floor.seconds_to_stop(lambda: console.call("/team/disarm")) < AT_ONCE
