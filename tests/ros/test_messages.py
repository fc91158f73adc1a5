"""Teams whose messages travel between their nodes: pursuers with no motion capture, and seekers."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import rondo_ros
from rondo_assets import shipped_policies
from rondo_core import read_log
from rondo_core.policy_file import PolicyFile
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match


@pytest.mark.parametrize(("name", "topics"), [("pursuit-lidar", {"odom", "scan"}), ("hide-and-seek", None)])
def test_a_match_is_played_to_its_end_and_each_robot_hears_the_others(console, nodes, tmp_path, name, topics):
    policies = [shutil.copy(path, tmp_path) for each, path in shipped_policies().items() if each.startswith(name)]
    roster = shutil.copy(Path(rondo_ros.__file__).with_name("rosters") / f"{name}.yaml", tmp_path)
    nodes.launch("sim", roster=roster, use_sim_time=True)
    console.status("/recorder")
    assert sum(console.play_match(240)["score"]) == 1
    published = {topic for topic, _ in console.node.get_publisher_names_and_types_by_node("simulator", "/")}
    if topics:
        assert {topic for topic in published if "blue1" in topic} == {f"/blue1/{each}" for each in topics}
        assert not [topic for topic in published if "mocap" in topic]
    console.status("/recorder", "last log")
    nodes.end()

    match = load_match(list(nodes.folder.glob("logs/*.mcap")))
    assert match.episodes[0].winner in ("blue", "red")
    [team_log] = nodes.folder.glob("logs/*team.mcap")
    for robot in ("blue1", "blue2", "blue3"):
        assert np.mean(read_log(team_log)["readings"][robot]["messages"]["values"][..., -1]) > 0.8
    assert verify(match, PolicyFile(next(Path(each) for each in policies if Path(each).stem == name))).passed
