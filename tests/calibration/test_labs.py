import json
from functools import cache

import mujoco
import numpy as np
import pytest

from rondo_calibration.labs import LABS, photos
from rondo_calibration.labs.interior import add_lab
from rondo_calibration.labs.photos import photograph
from rondo_calibration.labs.plans import PLANS
from rondo_calibration.labs.walk import walk
from rondo_core.errors import RondoError


@cache
def lab(name):
    spec = mujoco.MjSpec()
    add_lab(spec, name)
    return spec.compile()


def bounds(model):
    """The lowest and the highest corner of the box around each geom, in the arena's frame."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    half = np.einsum("gij,gj->gi", np.abs(data.geom_xmat.reshape(-1, 3, 3)), model.geom_aabb[:, 3:])
    return data.geom_xpos - half, data.geom_xpos + half


@pytest.mark.parametrize("name", LABS)
def test_only_the_floor_touches_the_clear_space(name):
    low, high = bounds(lab(name))
    touching = ((low < (1.6, 1.6, 2)) & (high > (-1.6, -1.6, -1e-6))).all(1)
    assert high[touching, 2] == pytest.approx([0])


@pytest.mark.parametrize("name", LABS)
def test_a_lab_is_only_for_show(name):
    model = lab(name)
    assert not model.geom_contype.any() and not model.geom_conaffinity.any()
    assert model.nbody == 1 and model.ngeom < 400


@pytest.mark.parametrize("name", LABS)
def test_photos_are_taken_on_the_move_inside_the_room_and_outside_the_furniture(name):
    poses = walk(np.random.default_rng(PLANS[name].seed), 72)
    places, (low, high) = poses[:, None, :3, 3], bounds(lab(name))
    assert ((places > low.min(0)) & (places < high.max(0))).all()
    assert not ((places > low - 0.05) & (places < high + 0.05)).all(-1).any()
    assert np.linalg.norm(np.diff(places, axis=0), axis=-1).min() > 0.1
    assert np.linalg.det(poses) == pytest.approx(1)


def test_the_same_name_gives_the_same_lab():
    first, second = lab("basement"), lab.__wrapped__("basement")
    for field in ("geom_pos", "geom_quat", "geom_size", "geom_rgba", "tex_data"):
        assert np.array_equal(getattr(first, field), getattr(second, field))


def test_a_wrong_name_gets_the_nearest():
    with pytest.raises(RondoError, match="did you mean 'office'"):
        add_lab(mujoco.MjSpec(), "ofice")


def test_photos_are_not_overwritten(tmp_path):
    (tmp_path / "0000.jpg").touch()
    with pytest.raises(RondoError, match="already exists"):
        photograph("office", tmp_path, 3)


@pytest.mark.parametrize("name", ["notes.json", "notes.txt", "notes.txt/truth.json", "photos/0000.jpg"])
def test_the_truth_costs_no_file(tmp_path, name):
    for each in ("notes.json", "notes.txt"):
        (tmp_path / each).write_text('{"lab": "mine"}')
    with pytest.raises(RondoError, match=r"would be overwritten|ends in \.json|is not a folder"):
        photograph("office", tmp_path / "photos", 1, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"lab": "mine"}'] * 2


def test_the_truth_replaces_an_empty_file_and_an_earlier_truth(tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "_stage", lambda _: None)
    monkeypatch.setattr(photos, "_render", lambda _, poses: np.zeros((len(poses), 4, 4, 3)))
    (truth := tmp_path / "truth.json").touch()
    for count in (2, 3):
        photograph("office", tmp_path / str(count), count, truth)
        assert len(json.loads(truth.read_text())["camera_to_world"]) == count
