"""Posed views from whatever `rondo room fit` is given."""

import hashlib
from dataclasses import replace
from pathlib import Path

from rondo_calibration.images import list_images, read_image
from rondo_calibration.room.capture import View, check_count
from rondo_calibration.room.colmap import find_model, read_model
from rondo_calibration.room.photos import gather, upright, warn_skipped, write_copy
from rondo_calibration.room.poses import find_poses
from rondo_calibration.room.transforms import read_transforms
from rondo_core.errors import RondoError


def read_source(source: Path, copies: Path) -> list[View]:
    """In any frame and at any scale. Working copies of the photos are left in `copies`."""
    if (views := _already_posed(source)) is None:
        return find_poses(gather(source, copies), source)
    check_count(len(views), source, "posed photos")
    usable, skipped = [], {}
    for index, view in enumerate(views):
        try:
            usable.append(_copied(view, copies / f"{index:04}.jpg"))
        except RondoError as reason:
            skipped[view.path] = str(reason)
    warn_skipped(skipped)
    check_count(len(usable), source, f"of its {len(views)} photos usable")
    return usable


def fingerprint(source: Path) -> str:
    """A hash of the names and sizes of the pictures that would be read, and of any poses that come with them."""
    views = _already_posed(source)
    paths = list_images([source]) if views is None else [view.path for view in views]
    sizes = [(path.name, path.stat().st_size) for path in paths if path.is_file()]
    return hashlib.sha256(repr([sizes, [view.position.round(6).tolist() for view in views or ()]]).encode()).hexdigest()


def _already_posed(source: Path) -> list[View] | None:
    if source.suffix.lower() == ".json":
        return read_transforms(source)
    if (source / "transforms.json").is_file():
        return read_transforms(source / "transforms.json")
    model = find_model(source)
    return sorted(read_model(model), key=lambda view: view.name) if model else None


def _copied(view: View, path: Path) -> View:
    if not view.path.is_file():
        raise RondoError(f"missing from {view.path.parent}")
    # COLMAP and nerfstudio ignore EXIF rotation, and other tools apply it. The shape that was posed tells which.
    stored, lens = read_image(view.path), view.lens
    for image in (stored, upright(stored, view.path)):
        if lens.has_shape(*image.shape[1::-1]):
            return replace(view, path=write_copy(image, path))
    raise RondoError(f"not the shape of the {lens.width}×{lens.height} photo that was posed")
