"""What a lab adds from a file of its own. Whole trainings of such files are in tests/examples."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rondo_core.errors import RondoError
from rondo_core.policy_file import Provenance
from rondo_core.rules import BLUE
from rondo_launch import evaluate, read_log, train
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.policy.policy import Policy
from rondo_policies.policy.trained import Trained
from rondo_policies.training.logged import LoggedMoments
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment, by_robot
from rondo_sim.env.extensions import adopt_stored_code

LAB = """
from dataclasses import replace

import torch
from rondo_launch import AdapterWrapper, Algorithm, Encoder, Game, Sensor, Wheeled

OBJECTS = [{"name": "crate"}, {"name": "toy", "shape": "ball"}]


class Fetch(Game):
    defaults = {"teams": [2, 0], "arena": {"obstacles": 0, "objects": OBJECTS}}

    @property
    def memory_size(self):
        return 2

    def starts(self, scene):
        row = scene.size.new_tensor([[-1.0, -0.5], [-1.0, 0.5]]).expand_as(scene.blue)
        return replace(scene, blue=row, objects={"crate": 0 * scene.size, "toy": scene.size / 3})

    def remember(self, scene):
        return torch.where(scene.memory == 0, 0.1 + torch.rand_like(scene.memory), scene.memory)

    def score(self, scene):
        return -(scene.objects["toy"] - scene.memory).norm(dim=-1)

    def reward(self, before, after):
        return {"one": torch.ones_like(after.size[:, 0]), "east": after.position[..., 0]}


class Gambling(Fetch):
    def score(self, scene):
        return torch.rand_like(scene.size[:, 0])


class Unseeded(Fetch):
    def remember(self, scene):
        return scene.memory + __import__("random").random()


class Early(Fetch):
    def starts(self, scene):
        return replace(scene, memory=1 + scene.memory)


class Beacon(Sensor):
    name, columns, noise = "beacon", ("range",), 0.05

    def measure(self, scene):
        return scene.position.norm(dim=-1, keepdim=True)


def far(step):
    return step.readings["beacon"][..., 0]


def speed(readings):
    return readings["odometry"][:, :1].abs()


def branching(readings):
    return readings["odometry"] * (2 if readings["odometry"].sum() > 0 else 1)


def flat(readings):
    return readings["odometry"][:, 0]


class Greatest(Encoder):
    def __init__(self, features, width, own, rows):
        super().__init__(features, width, own, rows)
        self.layer = torch.nn.Linear(features, width)

    def forward(self, members, own):
        each = self.layer(members).relu() * members[..., -1:]
        return torch.nn.functional.pad(each, (0, 0, 0, 1)).amax(-2)


class Forwards(AdapterWrapper):
    def command(self, action, readings, state):
        command, state = super().command(action, readings, state)
        return command.abs(), state


class Counting(Algorithm):
    updates = 0

    def act(self, observations):
        return torch.zeros(self.env.num_envs, self.env.num_actions)

    def process_env_step(self, observations, rewards, dones, extras):
        pass

    def update(self, progress):
        self.updates += 1
        return {"updates": self.updates}

    def save(self):
        return {"updates": self.updates}

    def load(self, saved):
        self.updates = saved["updates"]


class Stuck(Wheeled):
    def apply(self, commands, working, substeps):
        return super().apply(0 * commands, working, substeps)
"""
EXAMPLES = Path(__file__).parents[2] / "examples"
OBJECTS_LOG = Path(__file__).parents[1] / "formats" / "v2" / "objects.mcap"
BRIEFLY = {"training": {"worlds": 4, "steps": 4, "samples": 96}}


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    (tmp_path / "lab.py").write_text(LAB)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def unexported(monkeypatch):
    monkeypatch.setattr(training, "export_run", lambda *_: None)


def environment(name, *settings, worlds=8, seed=0):
    return Environment(load_recipe(name, settings), worlds, seed, Compute())


def step(env, twist=(0.0, 0.0)):
    return env.step(*(torch.tensor(twist).expand(env.worlds, size, 2) for size in env.scenario.teams))


def curve(name):
    return [each.value for each in EventAccumulator("run").Reload().Scalars(name)]


def test_a_game_chooses_its_starts_and_its_robots_sense_its_objects():
    env = environment("lab.py:Fetch")
    expected = np.array([-1 - 0.5j, -1 + 0.5j, 0, 1 + 1j])
    assert env.state.position.numpy() == pytest.approx(np.tile(expected, (8, 1)), abs=1e-3)
    distances = env.readings(BLUE)["objects"][..., :2].norm(dim=-1)
    assert distances.numpy() == pytest.approx(np.tile(abs(expected[2:] - expected[:2, None]), (8, 1, 1)), abs=0.03)


def test_what_a_game_draws_follows_from_the_seed_and_is_told_to_its_robots():
    first, again, other = (environment("lab.py:Fetch", seed=seed) for seed in (0, 0, 1))
    step(first), torch.rand(5)
    assert first.memory.equal(again.memory) and len(torch.cat([first.memory, other.memory]).unique(dim=0)) == 16
    assert first.readings(BLUE)["game_memory"][:, 1].equal(first.memory)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("Gambling", "score draws random"),
        ("Unseeded", "remember differs"),
        ("Early", "starts sets the memory"),
    ],
)
def test_a_game_may_draw_only_where_everyone_learns_of_it(game, message):
    with pytest.raises(RondoError, match=rf"lab\.py, line \d+: {message}"):
        environment(f"lab.py:{game}")


def test_a_stored_games_name_is_never_taken_for_code():
    Path("other.py").write_text("open('imported', 'w').close()")
    with pytest.raises(RondoError, match="name"):
        adopt_stored_code({"game": {"name": "other.py:X", "code": "/elsewhere/lab.py:Fetch"}}, ["lab.py"])
    assert not Path("imported").exists()


def test_an_object_that_is_not_sensed_is_no_target():
    recipe = load_recipe(f"{EXAMPLES}/push_box.py:PushBox")
    readings = by_robot(Environment(recipe, 2, 0, Compute()).readings(BLUE))
    adapter = Policy(recipe, recipe.training, BLUE).adapter
    seen, _ = adapter.observe(readings | {"objects": 0 * readings["objects"]}, torch.zeros(4, adapter.state_size))
    assert (seen["targets"][..., -1] > 0).sum(1).tolist() == [1] * 4  # The goal.


def test_a_match_is_played_on_with_its_box_and_its_goal_and_gives_starts(rondo, monkeypatch):
    monkeypatch.setattr("rondo_sim.run.match.rules_graph", lambda _: read_log(OBJECTS_LOG)["info"]["rules_graph"])
    game, on = f"{EXAMPLES}/push_box.py:PushBox", ["--policy", "scripted", "-o", "b.mcap"]
    assert rondo("play", game, "--from", OBJECTS_LOG, "--at", 0.5, "--seconds", 4, "--seed", 7, *on)[0] == 0
    old, new = (read_log(each) for each in (OBJECTS_LOG, "b.mcap"))
    goals = [next(each["values"] for each in log["events"] if each["kind"] == "memory") for log in (old, new)]
    assert goals[0] == pytest.approx(goals[1])
    assert new["poses"]["box"]["yaw"][0] == pytest.approx(old["poses"]["box"]["yaw"][5], abs=0.01)
    assert LoggedMoments(["b.mcap"], environment(game)).draw(3).position.shape == (3, 3)


def test_terms_are_weighted_by_name():
    env = environment("lab.py:Fetch", "rewards.one=3", "randomisation.push_speed=0")
    assert step(env).reward.numpy() == pytest.approx(3 - 1, abs=0.01)
    with pytest.raises(RondoError, match=r"rewards\.eats: .*did you mean 'east'"):
        step(environment("lab.py:Fetch", "rewards.eats=3"))


def test_a_sensor_has_its_noise_and_a_term_reads_it_without():
    sensed = ["sensors.custom=[lab.py:Beacon]", "reward_terms.far={code: 'lab.py:far', weight: 2}"]
    env = environment("pursuit", *sensed, worlds=128)
    outcome, true = step(env), env.state.position[:, :3].abs()
    assert float((env.readings(BLUE)["beacon"][..., 0] - true).std()) == pytest.approx(0.05, rel=0.15)
    paid = outcome.terms[env.term_names.index("far"), :, :3]
    torch.testing.assert_close(paid, 2 * true * outcome.acted[:, :3])


def test_an_embodiment_of_a_labs_own_drives_the_robots():
    envs = [
        environment("lab.py:Fetch", "randomisation.push_speed=0", *own)
        for own in ([], ["robot.embodiment=lab.py:Stuck"])
    ]
    for env in envs * 5:
        step(env, (0.2, 0.0))
    usual, stuck = (float(env.state.velocity[:, :2].abs().mean()) for env in envs)
    assert usual > 0.15 and stuck < 0.01


def test_an_adapter_of_a_labs_own_has_the_last_word():
    recipe = load_recipe("pursuit", ["training.adapter=lab.py:Forwards"])
    readings = by_robot(Environment(recipe, 8, 0, Compute()).readings(BLUE))
    commands = []
    for settings in (recipe.training, load_recipe("pursuit").training):
        torch.manual_seed(0)
        policy = Policy(recipe, settings, BLUE)
        commands.append(policy(readings, torch.zeros(24, policy.memory_size))[0])
    assert commands[1].min() < 0 and commands[0].equal(commands[1].abs())


def test_an_algorithm_logs_its_curves_beside_the_terms_and_resumes(unexported):
    Path("lab.yaml").write_text(json.dumps({"training": BRIEFLY["training"] | {"algorithm": "lab.py:Counting"}}))
    train("lab.yaml", out="run")
    assert curve("updates") == [1, 2] and len(curve("reward/capture")) == len(curve("reward/encircle")) == 2
    train("lab.yaml", out="run", resume=True, settings={"training.samples": 144})
    assert Checkpoint.load(Path("run/checkpoint.pt")).trainer["camps"][0]["learners"] == {"updates": 3}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("training.observations=[lab.py:flat]", r"lab\.py, line \d+: flat returned the shape"),
        ("training.algorithm=lab.py:Beacon", r"training\.algorithm: .*Algorithm"),
        ("training.network.encoder=poled", "did you mean 'pooled'"),
        ("sensors.custom=[lab.py:Bacon]", "did you mean 'Beacon'"),
        pytest.param("training.observations=[lab.py:branching]", "cannot be exported", marks=pytest.mark.slow),
    ],
)
def test_a_slip_is_named_before_training(setting, message):
    with pytest.raises(RondoError, match=message):
        train("pursuit", out="run", settings=[setting, "training.worlds=4"])
    assert not Path("run/checkpoint.pt").exists()


@pytest.mark.slow
def test_a_policy_with_a_labs_parts_runs_without_their_file(rondo):
    parts = {"observations": ["lab.py:speed"], "adapter": "lab.py:Forwards", "network": {"encoder": "lab.py:Greatest"}}
    policy = train("pursuit", out="run", settings={"training": BRIEFLY["training"] | parts})
    Path("lab.py").unlink()
    assert rondo("play", "pursuit", "--policy", policy, "--seconds", 1, "-o", "a.mcap")[0] == 0
    assert json.loads(rondo("replay", "a.mcap", "--json", "--verify", policy)[1])["verification"]["passed"]


def test_untrained_is_the_recipes_policy_with_its_priors():
    """A pursuer that heads for an evader which stands still catches it."""
    played = {"policy": "untrained", "opponent": "none", "episodes": 8}
    easy = ["arena.obstacles=0", "game.seconds=15", "robot.planar=true"]
    assert evaluate("pursuit", settings=[*easy, "training.priors.approach=true"], **played)["win_rate"] == 1
    assert evaluate("pursuit", settings=easy, **played)["win_rate"] < 0.3


def test_export_finds_a_sensor_in_the_file_of_the_game_that_is_named(rondo, monkeypatch):
    game = f"{Path(__file__).parents[2]}/examples/gas_leak.py:GasLeak"
    recipe = load_recipe(game)
    made = Provenance(recipe=recipe.model_dump(mode="json"), seed=0, commit="", minutes=0, samples=0, hardware="")
    Checkpoint(provenance=made, policies={"blue": Policy(recipe, recipe.training, 0).state_dict()}).save(Path("a.pt"))
    monkeypatch.setattr("rondo_sim.common.custom_code._adopted", {})
    monkeypatch.setattr(training, "export_run", lambda source, *_: Trained.load(source))
    code, _, message = rondo("export", "a.pt", "-o", "a.onnx")
    assert code == 2 and "needs the code" in message
    assert rondo("export", "a.pt", "--game", game, "-o", "a.onnx")[0] == 0
