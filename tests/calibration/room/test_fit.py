"""The life of a fit's folder, with training left out."""

import json

import pytest

from rondo_calibration.room import environment, fit, training
from rondo_calibration.room.sources import fingerprint
from rondo_core.errors import RondoError
from rondo_launch.cli import main
from rondo_sim.common.pinned import PinnedEnvironment
from tests.calibration.room import cellar


@pytest.fixture
def command(views, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(PinnedEnvironment, "install", lambda _: None)
    monkeypatch.setattr(training, "train", lambda *_: {"steps": 1, "seconds": 1, "device": "cpu"})
    source = cellar.write_transforms(tmp_path / "transforms.json", views[:8])
    return ["room", "fit", str(source), "--out", str(tmp_path / "fit"), "--board", str(cellar.BOARD)]


def test_poses_outlive_a_wrong_board(command, views, tmp_path, monkeypatch, capsys):
    assert main([*command[:-1], "charuco:5x3:0.15:0.1:6x6_50"]) == 2
    assert "no board in sight" in capsys.readouterr().err
    monkeypatch.delattr(fit, "read_source")
    assert main(command) == 0
    assert fit.load_fit(tmp_path / "fit").views[3].position == pytest.approx(views[3].position, abs=0.02)
    assert main(command) == 2 and "finished fit" in capsys.readouterr().err


def test_an_unfinished_fit_resumes_only_as_it_began(command, tmp_path, monkeypatch, capsys):
    def interrupted(nerf, *_):
        nerf.checkpoint.touch()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(training, "train", interrupted)
        assert main(command) == 130
    assert main(["room", "bake", str(tmp_path / "fit"), "-o", str(tmp_path / "a.room")]) == 2
    assert "unfinished" in capsys.readouterr().err
    assert main([*command, "--arena", "2x2"]) == 2 and "another --arena" in capsys.readouterr().err
    assert main(command) == 0 and "Resuming" in capsys.readouterr().err


def test_a_fit_interrupted_in_posing_starts_again(command, monkeypatch):
    def interrupted(_, copies):
        copies.mkdir()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fit, "read_source", interrupted)
        assert main(command) == 130
    assert main(command) == 0


def test_poses_are_dropped_with_their_copies(command, photos, tmp_path):
    assert main([*command[:-1], "charuco:5x3:0.15:0.1:6x6_50"]) == 2
    (tmp_path / "walk.mp4").write_text("not a video")
    assert main(["room", "fit", str(tmp_path / "walk.mp4"), *command[3:]]) == 2
    assert not (tmp_path / "fit" / fit.RECORD).exists()


def test_a_source_is_known_by_the_pictures_that_are_read(views, photos, tmp_path):
    posed = cellar.write_transforms(tmp_path / "transforms.json", views)
    before = fingerprint(photos), fingerprint(posed)
    (photos / "Thumbs.db").write_text("x")
    assert (fingerprint(photos), fingerprint(posed)) == before
    (photos / "00.jpg").unlink()
    assert not {fingerprint(photos), fingerprint(posed)} & {*before}


def test_other_files_are_left_alone(command, photos, capsys):
    assert main([*command, "--out", str(photos)]) == 2 and "holds other files" in capsys.readouterr().err
    assert main(["room", "fit", str(photos), "--out", str(photos.parent)]) == 2
    assert "would replace it" in capsys.readouterr().err
    assert main(["room", "check", "fit", "-o", str(photos / "00.jpg")]) == 2 and ".png" in capsys.readouterr().err


def test_a_later_format(tmp_path):
    (tmp_path / fit.RECORD).write_text(json.dumps({"format_version": 2}))
    with pytest.raises(RondoError, match="upgrade Rondo"):
        fit.load_fit(tmp_path)


def test_a_failed_install_is_announced_and_not_kept(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("RONDO_CACHE", str(tmp_path))
    monkeypatch.delenv("RONDO_NERFSTUDIO_PYTHON", raising=False)
    monkeypatch.setattr("rondo_sim.common.pinned.find_uv_bin", lambda: "false")
    with pytest.raises(RondoError, match="could not install"):
        environment.NERFSTUDIO.install()
    assert f"in {tmp_path}" in capsys.readouterr().err and not environment.NERFSTUDIO.python()
