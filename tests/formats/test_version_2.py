"""The files in v2/ are of the formats that have a second version. Every later release must open them whole."""

from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_typestore

from rondo_core import read_log

LOG = Path(__file__).parent / "v2" / "match.mcap"


def stored(topic):
    store = get_typestore(Stores.ROS2_JAZZY)
    with LOG.open("rb") as file:
        messages = make_reader(file).iter_messages(f"/rondo_log/{topic}")
        return [store.deserialize_cdr(message.data, schema.name) for schema, _, message in messages]


def test_the_log_gives_what_its_topics_hold():
    log = read_log(LOG)
    assert log["complete"] and log["info"]["format_version"] == 2
    assert [event["kind"] for event in log["events"]] == ["start", "end"]
    for body in ("blue1", "red1", "ball"):
        places = [(each.pose.position.x, each.pose.position.y) for each in stored(f"{body}/pose")]
        np.testing.assert_array_equal(log["poses"][body]["position"][:, :2], places)
    commands = [(each.twist.linear.x, each.twist.angular.z) for each in stored("blue1/cmd_vel")]
    assert len(commands) == 21
    np.testing.assert_array_equal(log["commands"]["blue1"]["values"], commands)
    for name, reading in log["readings"]["blue1"].items():
        values = [each.data for each in stored(f"blue1/readings/{name}")]
        np.testing.assert_array_equal(reading["values"].ravel(), np.concatenate(values))
