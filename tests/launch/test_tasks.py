"""A lab's own `Task`, and its games on legs and with cameras."""

import json
from pathlib import Path

import pytest
import torch

from rondo_core.errors import RondoError
from rondo_core.rules import BLUE
from rondo_launch import evaluate, train
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.policy.policy import Policy
from rondo_policies.training.trainer import Trainer
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot

EXAMPLES = Path(__file__).parents[2] / "examples"
LAB = """
from dataclasses import replace

import mujoco
import torch
from rondo_launch import Game, Skill, Task, Verdict


class Cliff(Task):
    class Rules(Task.Rules):
        edge: float = 0.2

    defaults = {"teams": [2, 0], "arena": {"obstacles": 0}, "randomisation": {"push_speed": 0}}

    def reset(self, worlds):
        layout = super().reset(worlds)
        row = torch.tensor([0.5j, -0.5 - 0.5j]).expand(worlds, 2)
        return replace(layout, position=row, heading=torch.ones_like(row))

    def step(self, state):
        safe = self.world.alive & (state.position.real < self.world.scenario.game.edge)
        return Verdict(-1 * ~safe.any(1), {"safe": safe.float()}, alive=safe)


class Bump(Cliff):
    @classmethod
    def build(cls, spec, config):
        spec.worldbody.add_geom(name="post", pos=[0.3, 0.5, 0.1], size=[0.1, 0, 0], contype=0, conaffinity=2)
        kinds, things = mujoco.mjtSensor, mujoco.mjtObj
        touch = {"type": kinds.mjSENS_CONTACT, "objtype": things.mjOBJ_GEOM, "intprm": [1, 0, 1]}
        spec.add_sensor(name="touch", objname="post", **touch)
        motor = spec.actuators[0].name
        spec.add_sensor(name="torque", type=kinds.mjSENS_ACTUATORFRC, objtype=things.mjOBJ_ACTUATOR, objname=motor)


class Stand(Skill):
    defaults = {"robot": {"name": "op3"}}

    def step(self, state):
        return Verdict(-1 * state.posture.fallen[:, 0], {"tall": state.posture.height})


class Flat(Cliff):
    def step(self, state):
        return Verdict(torch.zeros(self.world.worlds), {"flat": torch.zeros(self.world.worlds)})


class Real(Cliff):
    def reset(self, worlds):
        return replace(super().reset(worlds), position=torch.zeros(worlds, 2, 2))


class Broken(Cliff):
    @classmethod
    def build(cls, spec, config):
        config.game.egde


class Door(Cliff):
    @classmethod
    def build(cls, spec, config):
        spec.worldbody.add_body().add_joint()


class Hoarder(Cliff):
    def reset(self, worlds):
        self.goal = torch.rand(worlds)
        return super().reset(worlds)


class Late(Cliff):
    def result_on_time(self):
        return torch.ones(self.world.worlds, 1)


class Deaf(Cliff):
    @classmethod
    def build(cls, spec, config):
        spec.add_sensor(type=mujoco.mjtSensor.mjSENS_ACTUATORFRC, objtype=mujoco.mjtObj.mjOBJ_ACTUATOR, objname="arm")


class Brief(Cliff):
    seconds: float = 4.0


class Stiff(Cliff):
    def scripted(self, team, robot):
        return self

    def act(self):
        return torch.zeros(2)


class Visit(Game):
    defaults = {"teams": [1, 0], "arena": {"obstacles": 0, "size": [2, 2]}, "robot": {"name": "op3"}}
    seconds: float = 8.0

    def score(self, scene):
        return 0.25 - scene.blue[:, 0].norm(dim=-1)

    def targets(self, scene, team):
        return scene.size.new_tensor([0, 0, 1]).expand(scene.size.shape[0], 1, 3)
"""


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    (tmp_path / "lab.py").write_text(LAB)
    monkeypatch.chdir(tmp_path)


def environment(name, *settings, backend="mujoco"):
    return Environment(load_recipe(name, settings), 2, 0, Compute(backend))


def drive(env, steps):
    return [env.step(torch.tensor([0.2, 0]).expand(2, 2, 2), torch.zeros(2, 0, 2)) for _ in range(steps)]


def test_a_task_chooses_its_starts_pays_its_terms_and_takes_robots_out():
    env = environment("lab.py:Cliff", "game.edge=0.1", "rewards.safe=2")
    outcomes = drive(env, 12)
    assert env.alive.tolist() == [[False, True]] * 2 and env.state.position.real[:, 0].max() < 0.16
    assert [outcomes[step].reward[0].tolist() for step in (0, -1)] == [[2, 2], [0, 2]]
    assert torch.stack([each.result for each in drive(env, 30)]).sum(0).tolist() == [-1, -1]


@pytest.mark.parametrize("backend", ["mujoco", pytest.param("warp", marks=pytest.mark.slow)])
def test_a_task_reads_the_contacts_and_forces_that_it_has_built_sensors_for(backend):
    env = environment("lab.py:Bump", "game.edge=1", backend=backend)
    drive(env, 3)
    free = env.state.sensors
    drive(env, 9)
    assert not free["touch"].any() and env.state.sensors["touch"].all()
    assert (env.state.sensors["torque"].abs() > free["torque"].abs()).all()
    env.steps[:] = env.max_steps
    drive(env, 2)
    assert env.fresh.all() and not env.state.sensors["touch"].any()


def test_a_skill_of_a_labs_own_reads_only_its_body():
    recipe = load_recipe("lab.py:Stand")
    names = {signal.name for signal in Policy(recipe, recipe.training, BLUE).signals}
    assert names == {"joint_angles", "gyro", "accelerometer", "last_command"}
    with pytest.raises(RondoError, match="for a robot on legs"):
        load_recipe("lab.py:Stand", ["robot.name=turtlebot3"])


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("Flat", r"lab\.py, line \d+: step returned for flat the shape"),
        ("Real", r"lab\.py, line \d+: reset returned for position no"),
        ("Broken", r"lab\.py, line \d+: AttributeError"),
        ("Hoarder", r"lab\.py, line \d+: reset sets self\.goal"),
        ("Late", r"lab\.py, line \d+: result_on_time returned the shape"),
        ("Door", "door: build added a joint or an actuator"),
        ("Deaf", "deaf: .*'arm'"),
        ("Brief", "move seconds there"),
    ],
)
def test_a_slip_in_a_task_is_named(task, message):
    with pytest.raises(RondoError, match=message):
        drive(environment(f"lab.py:{task}"), 1)


def test_a_slip_in_a_tasks_scripted_player_is_named():
    with pytest.raises(RondoError, match=r"lab\.py, line \d+: act returned the shape"):
        evaluate("lab.py:Stiff", policy="scripted", episodes=2)


def test_a_misspelt_weight_is_refused_before_a_run_is_written():
    with pytest.raises(RondoError, match=r"rewards\.sfae: .*safe"):
        train("lab.py:Cliff", out="run", settings={"rewards.sfae": 2, "training.worlds": 2})
    assert not Path("run").exists()


@pytest.mark.parametrize(("task", "words"), [("Stand", "An open floor"), ("Visit", "2.0 × 2.0 m")])
def test_a_humanoid_plays_and_replays_a_labs_skill_and_game(rondo, task, words):
    assert rondo("play", f"lab.py:{task}", "--policy", "untrained", "--seconds", 0.3, "-o", "a.mcap")[0] == 0
    assert rondo("replay", "a.mcap", "--report", "a.html", "--video", "a.mp4")[0] == 0
    assert words in Path("a.html").read_text()


def test_a_tasks_settings_are_checked():
    with pytest.raises(RondoError, match="egde"):
        load_recipe("lab.py:Cliff", ["game.egde=1"])


def test_a_tasks_match_is_replayed_without_its_code(rondo):
    assert rondo("play", "lab.py:Cliff", "--policy", "random", "--seconds", 1, "-o", "a.mcap")[0] == 0
    Path("lab.py").unlink()
    status, out, _ = rondo("replay", "a.mcap", "--json", "--report", "a.html", "--video", "a.mp4")
    assert status == 0 and json.loads(out)["game"] == "cliff"


def test_a_scripted_humanoid_walks_to_a_games_target():
    assert evaluate("lab.py:Visit", policy="scripted", episodes=4)["game_score"] > 0


def test_a_camera_tracks_a_games_objects_in_place_of_motion_capture():
    recipe = load_recipe(f"{EXAMPLES}/push_box.py:PushBox", ["camera.rooms=[plain]"])
    policy = Policy(recipe, recipe.training, BLUE)
    assert {signal.name for signal in policy.signals} == {"image", "odometry", "last_command", "game_memory"}
    env = Environment(recipe, 2, 0, Compute())
    box = policy.eyes.landmarks.truth(by_robot(env.truth(BLUE)))[:, policy.eyes.landmarks.names.index("box")]
    torch.testing.assert_close(box[:, :2].norm(dim=-1), env.state.position[:, :2].abs().flatten(), atol=1e-3, rtol=0)


def test_a_curriculum_leaves_a_tasks_starts_to_it():
    settings = ["training.worlds=8", "training.steps=4", "training.curriculum.kind=levels"]
    recipe = load_recipe("lab.py:Cliff", settings)
    trainer = Trainer(recipe, recipe.training, 0, Compute(), Path("unused"))
    starts = trainer.runners[0].env.env.starts(8).position
    assert starts.equal(torch.tensor([0.5j, -0.5 - 0.5j]).expand(8, 2))
