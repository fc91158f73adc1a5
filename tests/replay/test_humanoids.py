"""Logs of humanoids: from the simulator, and made up so that every figure is known."""

import json
from pathlib import Path

import mujoco
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from rondo_assets import POLICIES, ROBOTS
from rondo_core.errors import RondoError
from rondo_core.games.skills import GetUpRules, WalkRules
from rondo_core.policy_file import PolicyFile
from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe
from rondo_replay.analysis.falls import postures
from rondo_replay.analysis.verification import verify
from rondo_replay.match.match import load_match
from rondo_replay.match.specs import read_specs
from rondo_replay.report.statistics import match_statistics
from rondo_sim.backends import Compute
from rondo_sim.world.simulation import Simulation
from tests.replay.outputs import Page


def test_a_played_match_holds_together_and_verifies(tmp_path):
    main(["play", "op3-soccer", "--seconds", "0.3", "--backend", "mujoco", "-o", str(path := tmp_path / "op3.mcap")])
    match = load_match([path])
    result = verify(match, PolicyFile(POLICIES / "op3-soccer.onnx"))
    assert (result.passed, result.steps_checked, match.warnings) == (True, 13, [])
    assert match.tracks["ball"].attitude[0, 0] == pytest.approx(0.07, abs=0.01)
    # Posed by the joints' names, each robot begins with its soles on the floor.
    model = mujoco.MjModel.from_xml_path(str(read_specs()["op3"].model))
    for robot in match.info.robots:
        data, joints = mujoco.MjData(model), match.joints[robot.name]
        assert (robot.model, robot.joints) == ("op3", joints.names)
        data.qpos[2:7] = match.tracks[robot.name].attitude[0]
        for name, angle in zip(joints.names, joints.rows[0, 1:], strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        assert [data.geom(foot).xpos[2] for foot in ("l_foot", "r_foot")] == pytest.approx([0.005] * 2, abs=0.003)


def test_failing_to_get_up_is_no_win_for_red(tmp_path, capsys, replay):
    path, hurry = tmp_path / "up.mcap", "game.seconds=0.1"
    main(["play", "op3-getup", "--set", hurry, "--seconds", "0.25", "--backend", "mujoco", "-o", str(path)])
    assert "Got up in 0 of 2 finished episodes." in capsys.readouterr().out
    figures = json.loads(replay(path, "--json")[1])
    assert (figures["score"], figures["failures"], figures["robots"][0]["falls"]) == ({"blue": 0, "red": 0}, 2, 0)


def test_replay_and_the_simulator_agree_on_the_robot_and_on_falls():
    humanoid = read_specs()["op3"].legs

    simulation, rng = (
        Simulation(load_recipe("op3-walk", []), 400, 0, Compute.choose("mujoco", "cpu")),
        np.random.default_rng(0),
    )
    turns = Rotation.from_rotvec(rng.normal(0, 0.4, (400, 3))).as_quat(scalar_first=True)
    attitude = np.column_stack([rng.uniform(0.1, 0.3, 400), turns])
    simulation.backend.qpos[:, 2:7] = simulation.backend.qpos.new_tensor(attitude)
    posture = simulation.read().posture
    np.testing.assert_array_equal(postures(attitude, humanoid.height), [posture.standing[:, 0], posture.fallen[:, 0]])


def test_a_labs_humanoid_has_its_falls_and_its_video_once_its_spec_is_named(tumbles, replay, tmp_path):
    text = (
        (ROBOTS / "op3.yaml").read_text().replace("name: op3", "name: mine").replace("op3.xml", str(ROBOTS / "op3.xml"))
    )
    (spec := tmp_path / "my robot.yaml").write_text(text)
    log = tumbles.write("mine.mcap", down=[(0.2, 0.4)], seconds=0.5, model="mine")
    _, out, warnings = replay(log, "--json")
    assert json.loads(out)["robots"][0]["falls"] is None and "name its spec with --spec" in warnings
    mecanum = Path(__file__).parents[2] / "examples" / "mecanum"
    (wheeled := tmp_path / "wheeled.yaml").write_text(
        (mecanum / "mecanum.yaml").read_text().replace("e: mecanum", "e: mine")
    )
    slips = {
        mecanum / "mecanum.yaml": "the match has 'mine'",
        mecanum / "pursuit.yaml": "not a recipe",
        wheeled: "joints",
    }
    for wrong, message in slips.items():
        with pytest.raises(RondoError, match=message):
            replay(log, "--spec", wrong)
    figures = json.loads(replay(log, "--json", "--spec", spec, "--video", tmp_path / "mine.gif")[1])
    assert figures["robots"][0]["falls"] == 1
    assert Image.open(tmp_path / "mine.gif").size == (640, 360)  # That of a picture in 3-D.


def test_falls_and_the_time_to_stand(tumbles):
    # It passes through standing at 2 s, so that is one fall of 2 s. The next takes 1 s, and the last never ends.
    path = tumbles.write(seconds=8, down=[(1, 2), (2.2, 3), (4, 5), (7, 9)])
    blue, red = match_statistics(load_match([path]))["robots"]
    assert (blue["falls"], blue["mean_seconds_to_stand"], red["falls"], red["mean_seconds_to_stand"]) == (
        3,
        1.5,
        0,
        None,
    )
    assert blue["distance"] == pytest.approx(8 * 0.2, rel=0.03), "its sway is not distance"
    assert {"Falls", "1.5 s"} <= set(Page(path).texts)


def test_poses_without_height_tell_nothing_of_falls(tumbles):
    assert match_statistics(load_match([tumbles.write(flat=True)]))["robots"][0]["falls"] is None


@pytest.mark.parametrize(
    ("game", "down", "winner", "words"),
    [
        (WalkRules(), [], "blue", ["Stayed on its feet in 1 of 1", "on its feet for 2.0 s", "0 falls"]),
        (WalkRules(), [(2, 3)], "nobody", ["Stayed on its feet in 0 of 1", "fell after 2.0 s", "1 fall"]),
        (GetUpRules(), [(0, 1.2)], "blue", ["Got up in 1 of 1", "got up in 1.2 s", "0 falls"]),
        (GetUpRules(), [(0, 3)], "nobody", ["Got up in 0 of 1", "not standing after 2.0 s"]),
    ],
)
def test_solo_games_in_words(tumbles, replay, game, down, winner, words):
    path = tumbles.write(game=game, down=down, winner=winner)
    for text in (replay(path)[1], " ".join(Page(path).texts)):
        assert all(each in text for each in words)
        assert not any(each in text for each in ("Red", "against", "Opponent"))


def test_merged_logs_keep_tilt_joints_and_model(tumbles):
    whole = load_match([tumbles.write(down=[(0.5, 1.5)])])
    early = tumbles.write("early.mcap", down=[(0.5, 1.5)], steps=range(12), model="", joints=())
    merged = load_match([early, tumbles.write("late.mcap", down=[(0.5, 1.5)], steps=range(10, 21))])
    assert merged.info == whole.info
    np.testing.assert_array_equal(merged.tracks["blue1"].attitude, whole.tracks["blue1"].attitude)
    np.testing.assert_array_equal(merged.joints["blue1"].rows, whole.joints["blue1"].rows)


def test_what_cannot_be_drawn_is_still_summarised(tumbles, replay, tmp_path):
    path = tumbles.write(game=WalkRules(), poses=False)
    assert replay(path, "--report", tmp_path / "walk.html")[0] == 0
    with pytest.raises(RondoError, match="no poses"):
        replay(path, "--video", tmp_path / "walk.mp4")


def test_a_humanoid_without_a_spec_is_filmed_as_a_stand_in(tumbles, replay, tmp_path):
    code, _, warnings = replay(
        tumbles.write(game=WalkRules(), model="nao", seconds=0.1, winner=None), "--video", tmp_path / "a.gif"
    )
    assert code == 0 and "'nao' is drawn as a plain stand-in" in warnings
