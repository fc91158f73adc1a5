"""Rooms from Gaussian splats: the files, the tracer, and the arena's frame."""

import gzip
import json
import struct
from functools import cache

import numpy as np
import pytest
import torch
import zstandard
from scipy.spatial.transform import Rotation
from scipy.special import logit

from rondo_calibration.room.alignment import Points
from rondo_calibration.room.nerfstudio_run import load_run
from rondo_calibration.room.splats.cloud import Splats
from rondo_calibration.room.splats.field import load_scan
from rondo_calibration.room.splats.files import read_splats
from rondo_calibration.room.splats.tracer import Tracer
from rondo_core.errors import RondoError
from rondo_launch.cli import main
from rondo_sim.sensors.camera.backdrop import room_colours
from rondo_sim.sensors.camera.room import Room
from tests.calibration.room import cellar
from tests.calibration.room.test_nerfstudio_run import CONFIG

SH = 0.5 / np.sqrt(np.pi)
CORNERS = [[1.5, 1.5, 0], [-1.5, 1.5, 0], [-1.5, -1.5, 0]]


def scattered(count=400):
    rng = np.random.default_rng(0)
    turns = Rotation.random(count, rng).as_quat(canonical=True)
    sizes, opacities = rng.uniform(0.05, 0.4, (count, 3)), rng.uniform(0.05, 0.3, count)
    parts = rng.uniform(-1, 1, (count, 3)), sizes, turns, opacities, rng.random((count, 3))
    return Splats(*(each.astype(np.float32) for each in parts))


@cache
def scan(board=True):
    """The cellar as flat splats, finer round the board, in a frame of its own."""
    patches = [(2, 0.0, 0.006, 0.48)] * board + [
        (axis, side[axis], 0.06, 9) for axis in range(3) for side in (cellar.LOW, cellar.HIGH)
    ]
    centres, sizes = [], []
    for axis, level, step, reach in patches:
        spans = [
            np.arange(max(low, -reach), min(high, reach), step)
            for low, high in zip(cellar.LOW, cellar.HIGH, strict=True)
        ]
        spans[axis] = [level]
        points = np.stack(np.meshgrid(*spans), -1).reshape(-1, 3)
        centres.append(points[(abs(points).max(1) > 0.52) | (reach < 1) | (not board)])
        sizes.append(np.tile(np.where(np.arange(3) == axis, 0.0005, 0.6 * step), (len(centres[-1]), 1)))
    centres, eye, frame = np.vstack(centres), np.array([0, 0, 1.3]), cellar.ELSEWHERE
    colours, _ = cellar.trace(eye, centres - eye, fine=False, board=board)
    turns = np.tile(Rotation.from_matrix(frame.rotation).as_quat(canonical=True), (len(centres), 1))
    return Splats(frame(centres), frame.scale * np.vstack(sizes), turns, np.full(len(centres), 0.9), colours)


def write_ply(path, splats, form="binary_little_endian"):
    names = "x y z nx ny nz f_dc_0 f_dc_1 f_dc_2 f_rest_0 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
    table = [splats.centres, 0 * splats.centres, (splats.colours - 0.5) / SH, 0 * splats.opacities]
    table += [logit(splats.opacities), np.log(splats.deviations), 3 * splats.rotations[:, [3, 0, 1, 2]]]
    lines = ["ply", f"format {form} 1.0", "comment a phone", f"element vertex {len(splats.centres)}"]
    lines += [*(f"property float {name}" for name in names.split()), "end_header", ""]
    with path.open("wb") as file:
        file.write("\n".join(lines).encode())
        if form == "ascii":
            np.savetxt(file, np.column_stack(table), newline="\r\n")
        else:
            file.write(np.column_stack(table).astype("<f4" if "little" in form else ">f4").tobytes())
    return path


def write_spz(path, splats, version):
    def octets(values):
        return np.round(values).clip(0, 255).astype(np.uint8).tobytes()

    def smallest_three(turn):
        largest = word = int(abs(turn).argmax())
        for part in np.delete(turn * np.sign(turn[largest]), largest):
            word = word << 10 | int(part < 0) << 9 | round(511 * abs(part) * 2**0.5)
        return word.to_bytes(4, "little")

    streams = [
        b"".join(round(4096 * float(each)).to_bytes(3, "little", signed=True) for each in splats.centres.flat),
        octets(255 * splats.opacities),
        octets(255 * (0.15 * (splats.colours - 0.5) / SH + 0.5)),
        octets(16 * (np.log(splats.deviations) + 10)),
        octets(127.5 * (splats.rotations[:, :3] + 1))
        if version == 2
        else b"".join(map(smallest_three, splats.rotations)),
        bytes(9 * len(splats.centres)),
    ]
    header = b"NGSP" + struct.pack("<IIBB", version, len(splats.centres), 1, 12)
    if version != 4:
        path.write_bytes(gzip.compress(header + bytes(2) + b"".join(streams)))
        return path
    packed = [zstandard.compress(each) for each in streams]
    table = b"".join(struct.pack("<QQ", len(small), len(whole)) for small, whole in zip(packed, streams, strict=True))
    extension = struct.pack("<II4s", 0xABCD, 4, b"junk")
    path.write_bytes(header + struct.pack("<BBI12x", 2, 6, 44) + extension + table + b"".join(packed))
    return path


@pytest.mark.parametrize("form", ["binary_little_endian", "binary_big_endian", "ascii", 2, 3, 4])
def test_each_kind_of_file_gives_the_same_splats(tmp_path, form):
    splats = scattered()
    write, name = (write_ply, "my scan.PLY") if isinstance(form, str) else (write_spz, "my scan.spz")
    read = read_splats(write(tmp_path / name, splats, form))
    for name, tolerance in {"centres": 2e-4, "deviations": 0.014, "opacities": 0.002, "colours": 0.004}.items():
        np.testing.assert_allclose(getattr(read, name), getattr(splats, name), atol=tolerance)
    angles = (Rotation.from_quat(read.rotations).inv() * Rotation.from_quat(splats.rotations)).magnitude()
    assert angles.max() < (0.2 if form == 2 else 0.006) and np.median(angles) < 0.02


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("a.ply", lambda data: data[:-100], "cut short or damaged"),
        ("a.ply", lambda data: b"", "cut short or damaged"),
        ("a.ply", lambda data: data.replace(b"scale_0", b"red"), "no 'scale_0', so it is a mesh or a point cloud"),
        ("a.ply", lambda data: data.replace(b"float nx", b"uint packed_position"), "compressed PLY"),
        ("a.spz", lambda data: data[:3000], "cut short or damaged"),
        ("a.spz", lambda data: gzip.compress(b"no splats in here at all"), "is no SPZ file"),
        ("a.spz", lambda data: data[:4] + b"\x09" + data[5:], "version 9 of SPZ"),
        ("a.spz", lambda data: data[:11] + b"\x7f" + data[12:], "over the limit of 12,000,000"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, change, message):
    path = write_ply(tmp_path / name, scattered()) if name == "a.ply" else write_spz(tmp_path / name, scattered(), 4)
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(RondoError, match=message):
        read_splats(path)


def test_a_flipped_byte_in_a_gzipped_file_is_noticed(tmp_path):
    path = write_spz(tmp_path / "a.spz", scattered(), 3)
    stored = bytearray(gzip.compress(gzip.decompress(path.read_bytes()), compresslevel=0))
    stored[500] ^= 64
    path.write_bytes(stored)
    with pytest.raises(RondoError, match="cut short or damaged"):
        read_splats(path)


def test_flat_splats_with_plain_colours_are_read(tmp_path):
    names = ["x", "y", "z", "opacity", "scale_0", "scale_1", "rot_0", "rot_1", "rot_2", "rot_3"]
    lines = ["ply", "format ascii 1.0", "element vertex 400", *(f"property float {name}" for name in names)]
    lines += [*(f"property uchar {name}" for name in ("red", "green", "blue")), "end_header"]
    (path := tmp_path / "a.ply").write_text("\n".join(lines + ["1 2 3 0 0 -1 1 0 0 0 255 51 0"] * 400) + "\n")
    read = read_splats(path)
    assert read.colours[0] == pytest.approx([1, 0.2, 0], abs=1e-6)
    assert read.deviations[0] == pytest.approx([1, np.exp(-1), 0], abs=0.005)


def test_the_tracer_blends_as_a_sort_of_all_splats_does():
    splats, rng = scattered(), np.random.default_rng(1)
    origins, directions = rng.uniform(-1.5, 1.5, (60, 3)), Rotation.random(60, rng).apply([1, 0, 0])
    axes = Rotation.from_quat(splats.rotations).as_matrix()
    precisions = np.linalg.inv(axes * splats.deviations[:, None] ** 2 @ axes.mT)
    colours, depths, _ = Tracer(splats)(origins, directions)
    most = 0
    for origin, direction, colour, depth in zip(origins, directions, colours, depths, strict=True):
        offsets = splats.centres - origin
        along = np.einsum("i,sij,sj->s", direction, precisions, offsets) / (precisions @ direction @ direction)
        misses = offsets - along[:, None] * direction
        alphas = splats.opacities * np.exp(-np.einsum("si,sij,sj->s", misses, precisions, misses) / 2)
        met = [index for index in along.argsort() if along[index] > 0 and alphas[index] >= 0.02]
        light, most = np.cumprod([1, *1 - alphas[met]]), max(most, len(met))
        expected = (light[:-1] * alphas[met]) @ splats.colours[met] + light[-1] * splats.colours.mean(0)
        assert colour == pytest.approx(expected, abs=0.015)
        assert depth == pytest.approx(along[met][np.argmax(light[1:] < 0.5)] if light[-1] < 0.5 else 1e6, abs=1e-3)
    assert most > 48, "several passes"


def known(points):
    found = cellar.ELSEWHERE(np.array(CORNERS, float)).tolist()
    return {"points": [{"arena": arena, "scan": place} for arena, place in zip(points, found, strict=True)]}


@pytest.mark.slow
def test_the_board_scales_and_levels_a_scan(tmp_path):
    field = load_scan(write_ply(tmp_path / "lab.ply", scan()), cellar.BOARD, (2.6, 2.6))
    far = np.array([*CORNERS, [0, 0, 2]])
    assert abs(field.from_arena(far) - cellar.ELSEWHERE(far)).max() / cellar.ELSEWHERE.scale < 0.02
    with pytest.raises(RondoError, match=r"no board in sight.*or give --points"):
        load_scan(write_ply(tmp_path / "bare.ply", scan(board=False)), cellar.BOARD, (2.6, 2.6))


@pytest.mark.slow
def test_the_board_is_found_under_a_sky_that_dwarfs_the_room(tmp_path):
    room, sky = scan(), scattered(6000)
    dome = 80 * cellar.ELSEWHERE.scale * sky.centres / np.linalg.norm(sky.centres, axis=1, keepdims=True)
    both = Splats(*map(np.concatenate, zip(vars(room).values(), (vars(sky) | {"centres": dome}).values(), strict=True)))
    field, far = load_scan(write_ply(tmp_path / "lab.ply", both), cellar.BOARD, (2.6, 2.6)), np.array(CORNERS)
    assert abs(field.from_arena(far) - cellar.ELSEWHERE(far)).max() / cellar.ELSEWHERE.scale < 0.02


def test_points_that_are_mirrored_or_meant_for_photos_are_refused(tmp_path):
    path = write_ply(tmp_path / "lab.ply", scan(board=False))
    with pytest.raises(RondoError, match="under the floor"):
        load_scan(path, Points.model_validate(known((np.array(CORNERS) * [1, -1, 1]).tolist())), (2, 2))
    in_photos = [{"arena": corner, "pixels": {"a": [1, 2], "b": [3, 4]}} for corner in CORNERS]
    with pytest.raises(RondoError, match="has no photos"):
        load_scan(path, Points(points=in_photos), (2, 2))


@pytest.mark.slow
def test_a_phones_file_is_baked_and_checked(tmp_path, capsys):
    path, room = write_spz(tmp_path / "my lab.spz", scan(board=False), 3), tmp_path / "lab.room"
    (tmp_path / "points.yaml").write_text(json.dumps(known(CORNERS)))
    common = [str(path), "--points", str(tmp_path / "points.yaml"), "--arena", "2.6x2.6"]
    assert main(["room", "bake", *common, "--steps", "100", "-o", str(room)]) == 0
    origin, rays = np.array([0.3, -0.2, 0.3]), Rotation.random(500, 0).apply([1, 0, 0]) * [1, 1, 0.3]
    truth, _ = cellar.trace(origin, rays, fine=False, board=False)
    assert abs(room_colours(Room.load(room), origin, rays) - truth).mean() < 0.25 * abs(truth - truth.mean(0)).mean()
    capsys.readouterr()
    assert main(["room", "check", *common, "--room", str(room), "-o", str(tmp_path / "check.png"), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["robot_psnr"] > 25 and figures["floor_error"] < 0.01 and not figures["warnings"]


def test_a_run_of_splatfacto_is_aligned_by_its_photos(views, photos, tmp_path):
    cellar.write_transforms(tmp_path / "transforms.json", views)
    run, splats = tmp_path / "outputs/today", scan(board=False)
    (run / "nerfstudio_models").mkdir(parents=True)
    config = CONFIG.replace("NerfactoModelConfig", "SplatfactoModelConfig").replace("num_levels: 7", "sh_degree: 3")
    (run / "config.yml").write_text(config)
    (run / "dataparser_transforms.json").write_text(json.dumps({"transform": np.eye(4)[:3].tolist(), "scale": 0.5}))
    weights = {
        "means": splats.centres / 2,
        "scales": np.log(splats.deviations / 2),
        "quats": splats.rotations[:, [3, 0, 1, 2]],
        "opacities": logit(splats.opacities)[:, None],
        "features_dc": (splats.colours - 0.5) / SH,
    }
    pipeline = {f"_model.gauss_params.{name}": torch.tensor(values) for name, values in weights.items()}
    torch.save({"step": 9, "pipeline": pipeline}, run / "nerfstudio_models/step-000000009.ckpt")
    origin, rays = np.array([0.3, -0.2, 0.3]), Rotation.random(300, 0).apply([1, 0, 0])
    sight = load_run(run, None, cellar.BOARD, (2, 2)).look(origin, rays)
    colours, depths = cellar.trace(origin, rays, fine=False, board=False)
    assert np.median(abs(sight.depth - depths)) < 0.02 and abs(sight.colour - colours).mean() < 0.03
