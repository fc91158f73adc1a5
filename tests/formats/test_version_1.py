"""The files in v1/ were written by the first release. Every later one must open them whole, so never remake them."""

import csv
import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import rondo_launch as rondo
from rondo_calibration.room.alignment import Points
from rondo_calibration.room.fit import Record, load_fit
from rondo_core.colour import read_colour
from rondo_core.lens import read_camera_info
from rondo_core.policy_file import PolicyFile
from rondo_core.profile import read_profile
from rondo_core.settings import read_yaml
from rondo_launch.cli import main
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_launch.runs.folder import RunFolder
from rondo_launch.runs.sweep.trial import Scored
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.trained import Trained
from rondo_ros.config.deployment import Deployment
from rondo_ros.config.options import Options
from rondo_ros.config.roster import read_roster
from rondo_sim.backends import Compute
from rondo_sim.config.dynamics import read_dynamics
from rondo_sim.sensors.camera.room import Room

V1 = Path(__file__).parent / "v1"
RUN = V1 / "run"


def leaves(values, way=()):
    if not isinstance(values, dict | list):
        return {way: values}
    items = values.items() if isinstance(values, dict) else enumerate(values)
    return {key: leaf for name, value in items for key, leaf in leaves(value, (*way, name)).items()}


@pytest.fixture(autouse=True)
def unexported(monkeypatch):
    monkeypatch.setattr(training, "export_run", lambda *_: None)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("run/recipe.yaml", lambda path: load_recipe(str(path))),
        ("run/scores.json", lambda path: Scored.model_validate_json(path.read_bytes())),
        ("fit/fit.json", lambda path: Record.load(path.parent)),
        ("points.yaml", Points.read),
        ("colour.yaml", read_colour),
        ("dynamics.yaml", read_dynamics),
        ("profile.yaml", read_profile),
        ("roster.yaml", read_roster),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_stored_value_is_read(name, read):
    stored = {key: value for key, value in read_yaml(V1 / name).items() if key != "format_version"}
    assert leaves(stored).items() <= leaves(read(V1 / name).model_dump(mode="json")).items()


def test_the_policy_file_and_the_checkpoint_give_the_logged_commands():
    policy, log = rondo.load_policy(RUN), rondo.read_log(V1 / "match.mcap")
    assert log["complete"] and [event["kind"] for event in log["events"]] == ["start", "end", "start", "end"]
    assert set(log["poses"]) == {"blue1", "red1", "ball"}
    file = PolicyFile(RUN / "policy.onnx")
    networks = [Trained.load(RUN / name).policy for name in ("checkpoint.pt", "policy.onnx")]
    memory = np.zeros((1, *policy.metadata["inputs"][-1]["shape"]), np.float32)
    for step, sent in enumerate(log["commands"]["blue1"]["values"][:10]):
        readings = {name: each["values"][None, step] for name, each in log["readings"]["blue1"].items()}
        for network in networks:
            tensors = {name: torch.tensor(values) for name, values in readings.items()}
            assert network(tensors, torch.tensor(memory))[0][0].numpy() == pytest.approx(sent, abs=1e-3)
        slowed, _ = policy.act(readings, memory)
        assert slowed[0] == pytest.approx(sent * min(1, 0.2097 / (abs(sent) @ [1, 0.08])), rel=1e-4, abs=1e-5)
        command, memory = file.run(readings, memory)
        assert command[0] == pytest.approx(sent, abs=1e-5)


def test_the_log_verifies_though_its_commands_were_not_slowed_to_the_wheels_limit(capsys):
    sent = rondo.read_log(V1 / "match.mcap")["commands"]["blue1"]["values"]
    assert (abs(sent) @ [1, 0.08]).max() > 0.215
    assert rondo.load_policy(RUN).metadata["limits"]["wheels"]["wheel_speed"] == pytest.approx(0.2097, abs=1e-4)
    assert main(["replay", str(V1 / "match.mcap"), "--verify", str(RUN / "policy.onnx"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["verification"]["steps_checked"] == len(sent)


def test_the_run_goes_on_with_its_pool_and_its_ratings(tmp_path, caplog):
    run = shutil.copytree(RUN, tmp_path / "run")
    before = Checkpoint.load(run / "checkpoint.pt")
    rondo.train(run / "recipe.yaml", out=run, resume=True, settings={"training.samples": before.provenance.samples + 1})
    after = Checkpoint.load(run / "checkpoint.pt")
    assert after.provenance.samples > before.provenance.samples and not caplog.records
    old, new = (leaves(json.loads((folder / "ratings.json").read_text())) for folder in (RUN, run))
    assert old.keys() <= new.keys()


def test_a_new_run_starts_from_the_snapshot_and_learns_from_the_rollout(tmp_path, caplog):
    reuse = {"warm_start": RUN / "pool" / "blue-001.pt", "experience": {"runs": [RUN]}, "samples": 1}
    rondo.train(RUN / "recipe.yaml", out=tmp_path, settings={"training": reuse})
    earlier = Checkpoint.load(RUN / "checkpoint.pt").provenance.samples
    assert Checkpoint.load(tmp_path / "checkpoint.pt").provenance.samples > earlier and not caplog.records


def test_a_matchs_figures_keep_their_keys(tmp_path, capsys):
    assert main(["replay", str(V1 / "match.mcap"), "--json", "--csv", str(tmp_path / "figures.csv")]) == 0
    old, new = json.loads((V1 / "figures.json").read_text()), json.loads(capsys.readouterr().out)
    assert leaves(old).keys() <= leaves(new).keys()
    assert all(old[key] == new[key] for key in ("game", "teams", "seconds", "score", "draws"))
    old, new = ((folder / "figures.csv").read_text(encoding="utf-8-sig").splitlines() for folder in (V1, tmp_path))
    assert {tuple(row[:4]) for row in csv.reader(old)} <= {tuple(row[:4]) for row in csv.reader(new)}


def test_the_room_and_its_fit():
    room = Room.load(V1 / "lab.room")
    with np.load(V1 / "lab.room") as stored:
        assert (room.floor == stored["floor"]).all() and (room.shells == stored["shells"]).all()
        assert leaves(json.loads(stored["info"].tobytes())).items() <= leaves(room.info.model_dump(mode="json")).items()
    assert load_fit(V1 / "fit").views[3].position == pytest.approx([1.101, 0.477, 1.262], abs=0.02)


def test_the_calibration_files_keep_their_meaning():
    grey = 0.4**1.28 * np.array([0.92, 1.14, 1.53]) + [-0.03, -0.03, -0.05]
    assert read_colour(V1 / "colour.yaml").apply(np.full(3, 102, np.uint8)) == pytest.approx(255 * grey, abs=1)
    assert read_camera_info(V1 / "camera.yaml").project(np.array([0.1, 0, 1])) == pytest.approx([370.3, 240], abs=0.01)
    recipe = load_recipe("pursuit", [f"dynamics={json.dumps(str(V1 / 'dynamics.yaml'))}"])
    assert recipe.known_ranges()[0] == {"command_delay": (0.185, 0.215), "wheel_radius": (0.0359, 0.0381)}


def test_the_roster_deploys_the_policy_through_the_profile():
    deployment = Deployment(Options(roster=str(V1 / "roster.yaml")))
    assert deployment.hardware("blue1").profile.command.resolve("blue1") == "/blue1/cmd_vel"
    topics = {body: source.topic for body, source in deployment.pose_sources().items()}
    assert topics == {"blue1": "/mocap/Burger1/pose", "red1": "/mocap/red1/pose", "ball": "/mocap/Orange/pose"}


def test_a_labs_own_game_and_robot(capsys):
    assert main(["replay", str(V1 / "own" / "match.mcap"), "--json"]) == 0
    blue, red = (
        complex(*body["position"][-1, :2]) for body in list(rondo.read_log(V1 / "own/match.mcap")["poses"].values())[:2]
    )
    hill = -0.5 + 0.25j
    assert json.loads(capsys.readouterr().out)["game_score"] == pytest.approx(
        abs(red - hill) - abs(blue - hill), abs=0.01
    )
    assert rondo.evaluate(V1 / "own" / "recipe.yaml", policy="scripted", episodes=2)["mean_seconds"] == 1


def test_the_run_has_the_priors_that_it_trained_with_and_its_name_in_a_sweep():
    recipe, own = (load_recipe(str(folder / "recipe.yaml")) for folder in (RUN, V1 / "own"))
    assert recipe.training.priors.model_dump(exclude_none=True) == {"approach": {"speed": 1.0}}
    assert set(own.training.priors.model_dump(exclude_none=True)) == {"approach", "search", "claim"}
    assert own.training.adapter == "targets"
    assert hashlib.sha256(recipe.identity.encode()).hexdigest().startswith("af20d72f")


def test_the_run_goes_on_from_a_recipe_that_names_no_version_and_no_priors(tmp_path):
    run = shutil.copytree(RUN, tmp_path / "run")
    (lab := tmp_path / "lab.yaml").write_text((RUN / "recipe.yaml").read_text().replace("format_version: 1", ""))
    for more in (1, 500):
        samples = Checkpoint.load(run / "checkpoint.pt").provenance.samples + more
        rondo.train(lab, out=run, resume=True, settings={"training.samples": samples})
        after = Checkpoint.load(run / "checkpoint.pt").provenance
        assert after.samples >= samples and after.recipe["training"]["priors"]["approach"] == {"speed": 1.0}


def test_a_recipe_that_builds_on_the_shipped_skills_trains_and_one_that_builds_on_a_run_keeps_its_motions(tmp_path):
    (lab := tmp_path / "lab.yaml").write_text(
        "format_version: 1\ngame: {name: soccer}\nrobot: {name: op3}\nteams: [1, 0]\n"
        "training:\n  warm_start: op3-walk\n  network: {hidden: [128, 128]}\n  worlds: 8\n  steps: 4\n  samples: 32\n"
        "  kickstart: {teachers: [op3-walk, op3-getup, scripted]}\n"
    )
    assert training.start(load_recipe(str(lab)), RunFolder(tmp_path / "run"), 0, None, Compute(), exporting=False)
    assert load_recipe(str(lab), [f"training.warm_start={tmp_path / 'run'}"]).training.priors.residual == {
        "gait",
        "getup",
    }
