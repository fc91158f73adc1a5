"""No command costs the user a file, and each may replace its own earlier output."""

import os
import resource
import shlex
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import av
import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from PIL import Image

import rondo_launch
from rondo_assets import POLICIES, ROBOTS, shipped_rooms
from rondo_core.errors import RondoError
from rondo_core.log.reader import read_log
from rondo_core.log.writer import LogWriter
from rondo_launch import outputs
from rondo_launch.commands import play
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.common.tensor_file import save_tensors
from rondo_policies.policy.checkpoint import Checkpoint

V1 = Path(__file__).parents[1] / "formats" / "v1"
BRIEFLY = "--policy scripted --seconds 0.3"


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def users_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    rondo_launch.play("pursuit", out=folder / "a.mcap", seconds=0.3)
    real = read_log(folder / "a.mcap").info.model_copy(update={"source": "ros"})
    LogWriter(folder / "floor.mcap", real).close()
    for name in ("camera.yaml", "dynamics.yaml", "roster.yaml"):
        shutil.copy(V1 / name, folder)
    shutil.copy(ROBOTS / "turtlebot3.yaml", folder / "spec.yaml")
    shutil.copytree(V1 / "run", folder / "run")
    shutil.copytree(V1 / "run", folder / "other")
    for name in ("photo.png", "photo.pdf", "photo.gif", "turtlebot3-check.png"):
        Image.new("RGB", (8, 8)).save(folder / name)
    for name in ("figure.png", "figure.svg", "figure.pdf"):
        Figure((1, 1)).savefig(folder / name, metadata={"Title": "Rondo"})
    (folder / "thesis.pdf").write_bytes(b"%PDF-1.5\n<< /Creator (Rondo) /Title (charuco:7x5) >>")
    with av.open(folder / "phone.mp4", "w") as file:
        stream = file.add_stream("libx264", 25, width=16, height=16)
        file.mux([*stream.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))), *stream.encode()])
    for name in ("thesis.tex", "grades.csv", "index.html", "yolo.onnx", "mine.room", "mine.rrd", "bag.mcap"):
        (folder / name).write_text("Years of work")
    for name in ("exp/recipe.yaml", "rated/ratings.json", "models/pool/blue-001.pt", "shown/report.html"):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text("teams: [2, 1]")
    return folder


@pytest.fixture
def files(users_files, tmp_path):
    shutil.copytree(users_files, tmp_path, dirs_exist_ok=True)
    (tmp_path / "soft.mcap").symlink_to("a.mcap")
    (tmp_path / "hard.mcap").hardlink_to(tmp_path / "a.mcap")
    (tmp_path / "here").symlink_to(".")
    os.mkfifo(tmp_path / "pipe.csv")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("replay a.mcap --csv thesis.tex", "is not a match's table"),
        ("replay a.mcap --csv grades.csv", "is not a match's table"),
        ("replay a.mcap --csv pipe.csv", "is not a match's table"),
        ("replay a.mcap --csv thesis.tex/a.csv", "is not a folder"),
        ("replay a.mcap --report index.html", "is not a report"),
        ("replay a.mcap --report new.out --csv here/new.out", "two outputs"),
        ("replay a.mcap --video phone.mp4", "is not a match's video"),
        ("replay a.mcap --video photo.gif", "is not a match's video"),
        ("replay a.mcap --view mine.rrd", "is not a match's Rerun recording"),
        ("play pursuit -o floor.mcap", "is not a simulated match's log"),
        ("play pursuit -o bag.mcap", "is not a simulated match's log"),
        ("play pursuit --set training.logged_starts.logs=[a.mcap] -o a.mcap", "is an input"),
        ("play --from a.mcap --at 0.1 -o soft.mcap", "is an input"),
        ("play --from soft.mcap --at 0.1 -o hard.mcap", "is an input"),
        ("what-if pursuit a.mcap --plot photo.png", "is not a chart"),
        ("league pursuit scripted --heatmap photo.pdf", "is not a chart"),
        ("what-if pursuit a.mcap --plot figure.svg", "is not a chart"),
        ("league pursuit scripted --heatmap figure.pdf", "is not a chart"),
        ("league pursuit scripted --heatmap thesis.pdf", "is not a chart"),
        ("room check fit -o figure.png", "is not a chart"),
        ("calibrate board -o thesis.pdf", "is not a printable board"),
        ("upgrade a.mcap -o new.yaml", "should end in .mcap"),
        ("upgrade a.mcap -o floor.mcap", "would be overwritten"),
        ("upgrade a.mcap -o hard.mcap", "is an input"),
        ("upgrade a.mcap -o thesis.tex/new.mcap", "is not a folder"),
        ("check turtlebot3", "is not a robot's picture"),
        ("calibrate board -o photo.pdf", "is not a printable board"),
        ("calibrate camera . --board chessboard:9x6:0.025 -o roster.yaml", "is not a camera_info file"),
        ("calibrate camera . --board chessboard:9x6:0.025 --guess camera.yaml -o camera.yaml", "is an input"),
        ("calibrate colour . --room hall -o dynamics.yaml", "is not a colour fit"),
        ("calibrate dynamics a.mcap --spec spec.yaml -o spec.yaml", "is an input"),
        ("calibrate dynamics a.mcap -o exp/recipe.yaml", "is not a dynamics file"),
        ("calibrate dynamics a.mcap -o new.yaml --report index.html", "is not a report"),
        ("room bake fit -o mine.room", "is not a room"),
        ("room check fit -o photo.png", "is not a chart"),
        ("export run -o yolo.onnx", "is not a policy file"),
        ("export run -o other/policy.onnx", "keeps a policy of its own"),
        ("export run/pool/blue-001.pt -o run/policy.onnx", "keeps a policy of its own"),
        ("train pursuit --out exp", "recipe.yaml would be overwritten"),
        ("train pursuit --out exp --resume --stages", "recipe.yaml would be overwritten"),
        ("train pursuit --out rated", "ratings.json would be overwritten"),
        ("train pursuit --out models", "pool would be overwritten"),
        ("demo --out exp", "recipe.yaml would be overwritten"),
        ("demo --out shown", "is not a report"),
    ],
)
def test_a_users_file_is_never_written_over(rondo, files, words, cause):
    before = contents()
    code, _, message = rondo(*words.split())
    assert code == 2 and cause in message and contents() == before


def test_an_export_does_not_replace_what_its_run_builds_on(rondo, files):
    rival = Path(shutil.copy("run/policy.onnx", "rival.onnx")).resolve()
    checkpoint = Checkpoint.load(Path("run/checkpoint.pt"))
    checkpoint.provenance.recipe["training"]["league"]["opponents"] = [str(rival)]
    checkpoint.save(Path("run/checkpoint.pt"))
    code, _, message = rondo("export", "run", "-o", "rival.onnx")
    assert code == 2 and "is an input" in message


@pytest.mark.parametrize(
    ("words", "name", "kind"),
    [
        (f"play pursuit {BRIEFLY} -o", "new.mcap", outputs.LOG),
        ("upgrade a.mcap -o", "new.mcap", outputs.LOG),
        ("replay a.mcap --csv", "new.txt", outputs.TABLE),
        ("replay a.mcap --report", "new.html", outputs.REPORT),
        ("replay a.mcap --video", "new.mp4", outputs.VIDEO),
        ("replay a.mcap --video", "new.gif", outputs.VIDEO),
        ("replay a.mcap --view", "new.rrd", outputs.RECORDING),
        ("what-if pursuit a.mcap --plot", "new.png", outputs.CHART),
        ("league pursuit none --episodes 1 --set game.seconds=0.1 --heatmap", "new.svg", outputs.CHART),
        ("league pursuit none --episodes 1 --set game.seconds=0.1 --heatmap", "new.pdf", outputs.CHART),
        ("calibrate board -o", "new.pdf", outputs.BOARD),
        pytest.param("check turtlebot3 -o", "new.jpg", outputs.PORTRAIT, marks=pytest.mark.slow),
    ],
)
def test_what_a_command_writes_it_may_replace(rondo, files, words, name, kind):
    Path(name).touch()
    assert rondo(*words.split(), name)[0] == 0
    assert Path(name).stat().st_size and kind.may_replace(Path(name))


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (outputs.POLICY, POLICIES / "op3-soccer-vision.onnx"),
        (outputs.ROOM, shipped_rooms()["hall"]),
        (outputs.REPORT, V1.parents[2] / "calibration/rondo_calibration/dynamics/templates/gap.html.jinja"),
        (outputs.TABLE, V1 / "figures.csv"),
        (outputs.CAMERA_INFO, V1 / "camera.yaml"),
        (outputs.COLOUR_FIT, V1 / "colour.yaml"),
        (outputs.DYNAMICS, V1 / "dynamics.yaml"),
    ],
)
def test_a_stored_file_is_of_its_own_kind_alone(kind, path):
    kinds = [each for each in vars(outputs).values() if isinstance(each, outputs.Kind)]
    assert [each for each in kinds if each.may_replace(path)] == [kind]


@pytest.mark.parametrize("stop", [ValueError, KeyboardInterrupt])
def test_an_older_log_goes_only_when_the_new_one_is_whole(rondo, files, stop):
    def failing(readings):
        raise stop

    before = contents()
    with pytest.raises((RondoError, KeyboardInterrupt)):
        rondo_launch.play("pursuit", out="a.mcap", policy=failing)
    assert contents() == before
    assert rondo("play", "pursuit", *BRIEFLY.split(), "--seed", 5, "-o", "a.mcap")[0] == 0
    assert read_log(Path("a.mcap")).info.seed == 5


def test_sigterm_leaves_the_older_log_and_no_draft(rondo, files, monkeypatch):
    monkeypatch.setattr(LogWriter, "event", lambda *_: signal.raise_signal(signal.SIGTERM))
    before = contents()
    assert rondo("play", "pursuit", *BRIEFLY.split(), "-o", "a.mcap")[0] == 143 and contents() == before


@contextmanager
def room_for(size):
    """No file can grow beyond it, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        # A module that is first imported now would leave its bytecode cut short, for every later process.
        with patch("sys.dont_write_bytecode", True), patch.dict("os.environ", PYTHONDONTWRITEBYTECODE="1"):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "words", ["replay a.mcap --view new.rrd", "replay a.mcap --video new.mp4", f"play pursuit {BRIEFLY} -o new.mcap"]
)
@pytest.mark.parametrize("share", [0.5, 0.95])
def test_a_full_disk_is_named_and_the_older_output_kept(rondo, files, words, share):
    assert rondo(*words.split())[0] == 0
    before, path = contents(), Path(words.split()[-1])
    with room_for(int(share * path.stat().st_size)):
        code, _, message = rondo(*words.split())
    assert code == 2 and f"{path}: File too large" in message and contents() == before


def test_a_checkpoint_on_a_full_disk_is_an_error_of_the_disk(tmp_path):
    with room_for(100_000), pytest.raises(OSError, match=r"checkpoint\.pt"):
        save_tensors({"weights": torch.zeros(100_000)}, tmp_path / "checkpoint.pt")


@pytest.mark.parametrize("log", ["my match.mcap", "-a.mcap", "phone.mcap"])
def test_the_hint_of_play_can_be_run(rondo, files, log):
    output = rondo("play", "pursuit", *BRIEFLY.split(), f"--output={log}")[1]
    words = shlex.split(output.partition("Watch it: ")[2])
    assert rondo(*words[1:])[0] == 0 and outputs.VIDEO.recognises(Path(words[-1]))


def test_play_hints_no_video_that_cannot_be_made(rondo, files):
    log = Path("a.mcap")
    assert "--report a.html" in play._hint(load_recipe("pursuit"), 3601, log)
    assert "--video" in play._hint(load_recipe("op3-walk"), 10, log)
    spec = (ROBOTS / "op3.yaml").read_text().replace("name: op3", "name: mine").replace("model: ", f"model: {ROBOTS}/")
    Path("mine.yaml").write_text(spec)
    assert "mine.yaml --video" in play._hint(load_recipe("op3-walk", ["robot.name=mine.yaml"]), 10, log)
    assert play._hint(load_recipe("pursuit-swarm", ["teams=[1000,100]"]), 1e6, log) is None
