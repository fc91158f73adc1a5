"""The files in v2/ are of the formats that have a second version. Every later release must open them whole."""

import json
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from rosbags.typesys import Stores, get_typestore

from rondo_core import read_log
from rondo_core.settings import leaves, read_yaml
from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe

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


def test_every_value_of_the_recipe_is_read():
    path = LOG.with_name("recipe.yaml")
    read = load_recipe(str(path), importing=False).model_dump_json().replace(f"{path.parent}/", "")
    assert leaves(read_yaml(path)).items() <= leaves(json.loads(read)).items()


def test_a_game_with_an_object_and_a_drawn_goal_is_scored_without_its_code(capsys):
    log = read_log(path := LOG.with_name("objects.mcap"))
    [goal] = (event["values"][:2] for event in log["events"] if event["kind"] == "memory")
    assert main(["replay", str(path), "--json"]) == 0
    left = np.linalg.norm(log["poses"]["box"]["position"][-1, :2] - goal)
    assert json.loads(capsys.readouterr().out)["episodes"][0]["game_score"] == pytest.approx(1 - left, abs=0.005)
