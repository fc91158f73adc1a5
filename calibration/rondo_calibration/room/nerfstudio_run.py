"""A user's own run of `ns-train nerfacto` or `splatfacto`, read without running anything that its files name."""

import math
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from rondo_calibration.boards import Board
from rondo_calibration.room.alignment import Points, align
from rondo_calibration.room.capture import Similarity, View, check_count
from rondo_calibration.room.colmap import find_model, read_model
from rondo_calibration.room.field import Field
from rondo_calibration.room.json_file import read_json
from rondo_calibration.room.nerf import Nerf
from rondo_calibration.room.photos import warn_skipped
from rondo_calibration.room.splats.field import SplatField
from rondo_calibration.room.splats.files import read_splatfacto
from rondo_calibration.room.transforms import read_transforms
from rondo_core.errors import RondoError
from rondo_core.yaml_file import MAX_BYTES

PYTHON_TAG = "tag:yaml.org,2002:python/"


class _Inert(SafeConstructor):
    """Reads a Python object as its plain fields, with its name under `class`."""


def _plain(constructor: SafeConstructor, suffix: str, node: Node) -> Any:
    name = suffix.rpartition(".")[2]
    if isinstance(node, MappingNode):
        return {"class": name, **constructor.construct_mapping(node, deep=True)}
    return constructor.construct_sequence(node, deep=True) if isinstance(node, SequenceNode) else name


_Inert.add_multi_constructor(PYTHON_TAG, _plain)


def load_run(run: Path, data: Path | None, by: Board | Points, arena: tuple[float, float]) -> Field:
    path = _find_config(run)
    config, checkpoints = _read_config(path), sorted((path.parent / "nerfstudio_models").glob("step-*.ckpt"))
    try:
        model, manager = config["pipeline"]["model"], config["pipeline"]["datamanager"]
        parser = manager["dataparser"]
        splatted = model["class"] == "SplatfactoModelConfig"
        if not splatted and model["class"] not in ("NerfactoModelConfig", "DepthNerfactoModelConfig"):
            raise RondoError(f"{path} is a run of {config['method_name']}; Rondo bakes nerfacto and splatfacto")
        if parser["class"] not in ("NerfstudioDataParserConfig", "ColmapDataParserConfig"):
            raise RondoError(f"{path} read its data with {parser['class']}; Rondo knows nerfstudio-data and colmap")
        if not checkpoints:
            raise RondoError(f"{path.parent} has no checkpoint in nerfstudio_models; let ns-train save one")
        data = data or _find_data(Path(*(manager.get("data") or config.get("data") or parser["data"])), path)
        views, from_data = _read_data(data, parser, read_json(path.parent / "dataparser_transforms.json"))
        held_out, settings = _held_out(views, data, parser), {} if splatted else _settings(model)
        degree = int(model["sh_degree"]) if splatted else 0
    except (KeyError, TypeError, ValueError, IndexError, AttributeError, ZeroDivisionError) as error:
        raise RondoError(f"{path.parent} is not a whole run of nerfstudio 1.1: {error!r}") from None
    warn_skipped({view.path: "missing" for view in views if not view.path.is_file()})
    views = [replace(view, held_out=held) for view, held in zip(views, held_out, strict=True) if view.path.is_file()]
    check_count(len(views), data)
    alignment = align(views, by)
    from_arena = Similarity.of(from_data @ np.linalg.inv(alignment.to_arena.matrix))
    board = by if isinstance(by, Board) else None
    provenance = {"aligned_by": str(board or "points"), "photos": len(views)}
    provenance |= {"alignment_misfit": round(alignment.misfit, 5)}
    views = [view.moved(alignment.to_arena) for view in views]
    if splatted:
        return SplatField(from_arena, views, arena, board, provenance, read_splatfacto(checkpoints[-1], degree))
    return Nerf(from_arena, views, arena, board, provenance, settings, checkpoints[-1])


def _find_config(run: Path) -> Path:
    if run.is_file() and run.suffix == ".yml":
        return run
    found = [path for depth in range(4) for path in sorted(run.glob("*/" * depth + "config.yml"))]
    if len(found) > 1:
        raise RondoError(f"{run} holds {len(found)} runs; name one, such as {found[-1].parent}")
    if not found:
        raise RondoError(
            f"{run} is neither a folder of `rondo room fit`, nor a nerfstudio run with a config.yml, nor a .ply or .spz"
        )
    return found[0]


def _read_config(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise RondoError(f"{path} is over {MAX_BYTES:,} bytes, the limit for a settings file")
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _Inert
    try:
        return reader.load(path)
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        raise RondoError(f"{path} is damaged: {str(error).splitlines()[0]}") from None


def _settings(model: dict[str, Any]) -> dict[str, Any]:
    """Those that shape the network or its rendering: single values, and two short lists."""

    def flat(values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if isinstance(value, int | float | str)}

    return flat(model) | {
        "num_proposal_samples_per_ray": [int(count) for count in model["num_proposal_samples_per_ray"]],
        "proposal_net_args_list": [flat(net) for net in model["proposal_net_args_list"]],
    }


def _find_data(written: Path, config: Path) -> Path:
    """A relative path starts where ns-train was run, which is usually a folder above the run."""
    for folder in (*config.resolve().parents, Path.cwd()):
        if written.parts and (folder / written).exists():
            return folder / written
    raise RondoError(f"{config} was trained on {written}, which is not here; name its new place with --data")


def _read_data(data: Path, parser: dict[str, Any], saved: dict[str, Any]) -> tuple[list[View], np.ndarray]:
    """The views in the order that nerfstudio splits them in, and the matrix from their frame to the model's."""
    to_model = np.vstack([saved["scale"] * np.array(saved["transform"], float), [0, 0, 0, 1]])
    if parser["class"] == "ColmapDataParserConfig":
        if not (model := find_model(data / Path(*parser["colmap_path"]))):
            raise RondoError(f"{data} holds no COLMAP model; name the run's data with --data")
        return read_model(model), to_model
    # nerfstudio's transform starts from COLMAP's frame, which transforms.json has already left by `applied_transform`.
    values = read_json(_transforms(data))
    usual = [[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, -1, 0]] if (data / "colmap/sparse/0").exists() else np.eye(4)
    applied = np.vstack([np.array(values.get("applied_transform", usual), float)[:3], [0, 0, 0, 1]])
    to_model[:3] /= values.get("applied_scale", 1)
    return read_transforms(_transforms(data)), to_model @ np.linalg.inv(applied)


def _transforms(data: Path) -> Path:
    return data if data.suffix == ".json" else data / "transforms.json"


def _held_out(views: list[View], data: Path, parser: dict[str, Any]) -> list[bool]:
    """As nerfstudio splits them: by the data's own list of training photos, or else by the run's rule."""
    if parser["class"] == "ColmapDataParserConfig":
        path = data / "train_list.txt"
        listed = path.read_text(encoding="utf-8").splitlines() if path.exists() else None
    else:
        listed = read_json(_transforms(data)).get("train_filenames")
    if listed:
        names = {PureWindowsPath(name) for name in listed}
        return [PureWindowsPath(view.name) not in names for view in views]
    count, mode = len(views), parser["eval_mode"]
    if mode == "fraction":
        trained = np.linspace(0, count - 1, math.ceil(count * parser["train_split_fraction"]), dtype=int)
        return [index not in trained for index in range(count)]
    if mode == "interval":
        return [index % parser["eval_interval"] == 0 for index in range(count)]
    return [mode == "filename" and "train" not in view.path.name for view in views]
