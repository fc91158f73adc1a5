"""What `--resume` makes of the recipes that it meets, and of what the run left before."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import rondo_launch
from rondo_assets import POLICIES
from rondo_core.errors import RondoError
from rondo_core.settings import read_yaml
from rondo_launch.recipes.recipe import load_recipe
from rondo_launch.runs import training
from rondo_policies.policy.checkpoint import Checkpoint
from rondo_policies.training.trainer import Trainer

V1_RUN = Path(__file__).parents[1] / "formats" / "v1" / "run"
MINE = "# My notes\ntraining: {worlds: 2, steps: 2, samples: 12, epochs: 1, minibatches: 1, kl: 0.02}\n"
OWN = Path("my run/recipe.yaml")


@pytest.fixture
def train(rondo, monkeypatch):
    """An export holds the samples of its checkpoint, as text."""
    monkeypatch.setattr(training, "export_run", lambda _, path, team: path.write_text(str(saved().samples)))
    Path("mine.yaml").write_text(MINE)
    return lambda recipe, *flags: rondo("train", recipe, "--out", "my run", *flags)


def saved():
    return Checkpoint.load(Path("my run/checkpoint.pt")).provenance


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text := text.replace(old, new))
    return text


def test_a_recipe_in_its_own_run_folder_stays_the_users(train):
    OWN.parent.mkdir()
    OWN.write_text(MINE)
    assert train(OWN, "--set", "sensors.dropout=0.2")[0] == 0 and OWN.read_text() == MINE
    assert train(OWN, "--resume", "--set", "training.samples=24")[0] == 0 and OWN.read_text() == MINE
    assert train(OWN, "--resume")[0] == 0
    assert (saved().samples, saved().recipe["training"]["samples"], saved().recipe["sensors"]["dropout"]) == (
        24,
        24,
        0.2,
    )


@pytest.mark.parametrize(("edited", "named"), [("mine.yaml", "mine.yaml"), (OWN, OWN), (OWN, "mine.yaml")])
def test_an_edit_takes_effect_or_is_refused_and_is_never_undone(train, edited, named):
    assert train("mine.yaml", "--set", "teams=[2,1]", "--set", "training.steps=3")[0] == 0
    text = edit(edited, " samples: 12", " samples: 36")
    assert train(named, "--resume")[0] == 0 and Path(edited).read_text() == text
    assert (saved().samples, saved().recipe["teams"], saved().recipe["training"]["steps"]) == (36, [2, 1], 3)

    text = edit(edited, "kl: 0.02", "kl: 0.05")
    code, _, message = train(named, "--resume")
    assert code == 2 and f"{edited} has training.kl 0.05, where the run has 0.02" in message
    assert Path(edited).read_text() == text


def test_a_key_that_is_deleted_counts_as_an_edit(train):
    edit("mine.yaml", "kl: 0.02", "discount: 0.9")
    assert train("mine.yaml")[0] == 0
    edit("mine.yaml", ", discount: 0.9", "")
    code, _, message = train("mine.yaml", "--resume")
    assert code == 2 and "training.discount 0.99, where the run has 0.9" in message


def test_two_files_that_edit_one_key_differently_are_refused(train):
    assert train("mine.yaml")[0] == 0
    edit("mine.yaml", " samples: 12", " samples: 36")
    edit(OWN, " samples: 12", " samples: 24")
    code, _, message = train("mine.yaml", "--resume")
    assert code == 2 and f"mine.yaml has training.samples 36, and {OWN} has 24" in message
    assert train("mine.yaml", "--resume", "--set", "training.samples=24")[0] == 0 and saved().samples == 24


def test_an_unedited_recipe_resumes_after_its_project_moves_and_is_calibrated_again(rondo, monkeypatch):
    monkeypatch.setattr(training, "export_run", lambda _, path, team: path.touch())
    Path("old/exp").mkdir(parents=True)
    shutil.copy(POLICIES / "pursuit-evader.onnx", "old/rival.onnx")
    shutil.copy(V1_RUN.parent / "dynamics.yaml", "old/lab.yaml")
    shutil.copy(POLICIES / "pursuit.onnx", "old/base.onnx")
    reused = "warm_start: ../base.onnx, league: {opponents: [../rival.onnx]}, kl:"
    Path("old/exp/recipe.yaml").write_text(MINE.replace("kl:", reused) + "dynamics: ../lab.yaml\n")
    assert rondo("train", "old/exp/recipe.yaml", "--out", "old/exp")[0] == 0
    began = Checkpoint.load(Path("old/exp/checkpoint.pt")).provenance

    new, resume = Path("old").rename("new").resolve(), ("train", "new/exp/recipe.yaml", "--out", "new/exp", "--resume")
    lab = read_yaml(new / "lab.yaml")
    lab["ranges"].popitem()
    (new / "lab.yaml").write_text(json.dumps(lab))
    edit(new / "exp/recipe.yaml", " samples: 12", " samples: 24")
    assert rondo(*resume)[0] == 0
    made = Checkpoint.load(new / "exp/checkpoint.pt").provenance
    assert made.samples == began.samples + 12 and made.recipe["dynamics"] == began.recipe["dynamics"]
    assert made.recipe["training"]["league"]["opponents"] == [str(new / "rival.onnx")]

    edit(new / "exp/recipe.yaml", "../base.onnx", "../rival.onnx")
    code, _, message = rondo(*resume)
    assert code == 2 and "has training.warm_start" in message


def test_a_previous_policy_of_the_users_own_is_kept(train):
    assert train("mine.yaml")[0] == 0
    shutil.copy("my run/policy.onnx", "my run/policy.previous.onnx")
    for samples in ("24", "36"):
        assert train("mine.yaml", "--resume", "--set", f"training.samples={samples}")[0] == 0
        found = {path.name: path.read_text() for path in OWN.parent.glob("*.onnx*")}
        assert found == {"policy.previous.onnx": "12", "policy.onnx": samples}


def test_another_recipe_is_refused_with_a_command_that_goes_on(train, rondo):
    assert train("mine.yaml")[0] == 0
    code, _, message = train("soccer-1v1", "--resume")
    assert code == 2 and 'game.name "soccer"' in message
    assert rondo(*shlex.split(message.split("`")[1])[1:], "--set", "training.samples=24")[0] == 0
    assert saved().samples == load_recipe(str(OWN)).training.samples == 24


def test_a_lost_opponent_stops_the_run_until_another_is_named(train):
    shutil.copy(POLICIES / "pursuit-evader.onnx", "rival.onnx")
    assert train("mine.yaml", "--set", "training.league.opponents=[rival.onnx]")[0] == 0
    assert train("mine.yaml", "--resume", "--set", "training.league.opponents=[scripted]")[0] == 2
    moved = Path("rival.onnx").rename("moved.onnx").resolve()
    code, _, message = train("mine.yaml", "--resume")
    assert code == 2 and "rival.onnx, which is gone" in message
    assert train("mine.yaml", "--resume", "--set", "training.league.opponents=[moved.onnx]")[0] == 0
    assert saved().recipe["training"]["league"]["opponents"] == [str(moved)]


def test_an_opponent_with_an_empty_name_is_not_the_scripted_one(rondo):
    code, _, message = rondo("play", "pursuit", "--opponent", "")
    assert code == 2 and "name is empty" in message


def test_a_run_that_dies_keeps_its_older_policy_aside_until_there_is_a_newer(train, monkeypatch):
    assert train("mine.yaml", "--set", "training.checkpoint_seconds=0")[0] == 0
    iterate = Trainer.iterate
    with monkeypatch.context() as dying, pytest.raises(ZeroDivisionError):
        dying.setattr(Trainer, "iterate", lambda self, done: iterate(self, done) if self.samples < 24 else 1 / 0)
        train("mine.yaml", "--resume", "--set", "training.samples=36")
    assert {path.name: path.read_text() for path in OWN.parent.glob("*.onnx")} == {"policy.previous.onnx": "12"}
    with pytest.raises(RondoError, match="rondo export 'my run' -o 'my run/policy"):
        rondo_launch.load_policy("my run")

    assert train("mine.yaml", "--resume")[0] == 0
    assert {path.name: path.read_text() for path in OWN.parent.glob("*.onnx")} == {"policy.onnx": "36"}


def test_a_folder_whose_checkpoint_is_newer_does_not_serve_its_policy(tmp_path):
    run = shutil.copytree(V1_RUN, tmp_path / "run")
    made = rondo_launch.load_policy(run).metadata["provenance"]
    checkpoint = Checkpoint.load(run / "checkpoint.pt")
    later = checkpoint.provenance.model_copy(update={"samples": made["samples"] + 1})
    checkpoint.model_copy(update={"provenance": later}).save(run / "checkpoint.pt")
    with pytest.raises(RondoError, match="older than the run's checkpoint"):
        rondo_launch.load_policy(run)


def test_a_run_goes_on_as_it_was_when_its_shipped_recipe_has_been_tuned_anew(train):
    older = {"description": load_recipe("pursuit").description, "format_version": 1}
    Path("older.yaml").write_text(json.dumps(older | {"training": {"worlds": 4, "steps": 4, "samples": 48}}))
    assert train("older.yaml")[0] == 0
    assert train("pursuit", "--resume", "--set", "training.samples=96")[0] == 0
    used = saved().recipe["training"]
    assert (used["samples"], used["worlds"], used["discount"]) == (96, 4, 0.99)


def test_a_key_that_is_set_on_resuming_holds_in_the_phases_too(train):
    assert train("pursuit", "--set", "training.worlds=4", "--set", "training.samples=48")[0] == 0
    assert saved().recipe["training"]["phases"][0]["steps"] > 4
    assert train("pursuit", "--resume", "--set", "training.samples=200", "--set", "training.steps=4")[0] == 0
    assert "steps" not in saved().recipe["training"]["phases"][0]
    code, _, message = train("pursuit", "--resume", "--set", "training.phases=[]")
    assert code == 2 and "training.phases" in message
