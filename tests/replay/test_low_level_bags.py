"""A bag of a robot's own low-level topics, which name no joint and carry no stamp."""

from functools import partial

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rondo_core.log.reader import read_log
from rondo_replay.match.bags.translation import translate
from rondo_replay.match.bags.wiring import Wiring
from tests.deploy_ros.vendor_facts import ORDERS
from tests.deploy_ros.vendor_messages import LAYOUTS, members


def test_a_t1s_joints_are_known_by_their_places(tmp_path):
    store = get_typestore(Stores.ROS2_JAZZY)
    for name in ("MotorCmd", "LowCmd", "ImuState", "MotorState", "LowState"):
        text = "\n".join(f"{kind} {field}" for field, kind in members(LAYOUTS["booster_interface"][name]).items())
        store.register(get_types_from_msg(text, f"booster_interface/msg/{name}"))

    def new(name, *fields):
        return store.types[f"booster_interface/msg/{name}"](*fields)

    imu = new("ImuState", *np.array([[0, 0, 0], [0.1, 0.2, 0.3], [0, 0, 9.8]], np.float32))
    motors = [new("MotorState", 0, place / 100, place, 0, 0, 30, 0, np.zeros(2, np.uint32)) for place in range(23)]
    targets = [new("MotorCmd", 0, -place / 100, 0, 0, 50, 1, 0) for place in range(23)]
    messages = {"/low_state": new("LowState", imu, [], motors), "/joint_ctrl": new("LowCmd", 1, targets)}
    with Writer(tmp_path / "bag", version=9) as bag:
        lines = {
            topic: bag.add_connection(topic, each.__msgtype__, typestore=store) for topic, each in messages.items()
        }
        for step in range(20):
            for late, (topic, each) in enumerate(messages.items()):
                bag.write(lines[topic], 10**18 + step * 20_000_000 + late, store.serialize_cdr(each, each.__msgtype__))

    log = read_log(tmp_path / "bag", partial(translate, Wiring("t1", None)))
    [robot] = log.info.robots
    _, step = log.decisions[robot.name][-1]
    assert (robot.model, list(robot.joints)) == ("t1", ORDERS["t1"])
    assert step.readings["joint_velocities"] == pytest.approx(range(23))
    assert step.readings["gyro"] == pytest.approx([0.1, 0.2, 0.3])
    assert step.command == pytest.approx(-np.arange(23) / 100)
    assert log.joints[robot.name].rows[-1, 1:] == pytest.approx(np.arange(23) / 100)
