"""Upright, sharp working copies of a folder's photos or of a video's frames."""

import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from rondo_calibration.images import list_images, read_each, summarise_skipped
from rondo_calibration.room.capture import check_count
from rondo_calibration.room.progress import progress_bar
from rondo_core.atomic import replacing
from rondo_core.errors import RondoError

COPY_SIDE = 1920
VIDEO_FRAMES, MAX_VIDEO_FRAMES = 120, 40_000
BLURRED = 0.55
"""Of the median photo's `sharpness`."""


@dataclass(frozen=True)
class Photo:
    name: str
    path: Path
    """Of the working copy."""
    size: tuple[int, int]
    """The width and height of the upright original."""
    camera: tuple[object, ...]
    """Photos with the same one share a lens."""
    focal: float | None
    """By EXIF, as a share of the longer side."""
    sharpness: float


def gather(source: Path, folder: Path) -> list[Photo]:
    """Copy into `folder` what is usable of `source`, and warn of the rest."""
    skipped: dict[Path, str] = {}
    photos = list(_from_folder(source, folder, skipped) if source.is_dir() else _from_video(source, folder))
    least = BLURRED * np.median([photo.sharpness for photo in photos] or [0])
    skipped |= {Path(photo.name): "blurred" for photo in photos if photo.sharpness < least}
    warn_skipped(skipped)
    photos = [photo for photo in photos if photo.sharpness >= least]
    check_count(len(photos), source)
    return photos


def warn_skipped(skipped: dict[Path, str]) -> None:
    for phrase in summarise_skipped(skipped):
        print(f"warning: left out {phrase}", file=sys.stderr)


def sharpness(image: np.ndarray) -> float:
    """Fine detail over coarse, so that a sharp photo of a bare wall does not count as blurred."""
    grey = cv2.cvtColor(shrunk(image, 640), cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine, coarse = (cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), sigma), cv2.CV_32F).std() for sigma in (0.8, 3.2))
    return float(fine / (16 * coarse + 1e-3))


def shrunk(image: np.ndarray, side: int) -> np.ndarray:
    share = min(1, side / max(image.shape[:2]))
    size = [max(1, round(share * length)) for length in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def upright(image: np.ndarray, path: Path) -> np.ndarray:
    """The pixels of `path`, turned as its EXIF says."""
    turned = Image.fromarray(image)
    with Image.open(path) as original:
        if original.format == "TIFF":  # Pillow has turned it in reading it.
            return image
    turned.getexif()[ExifTags.Base.Orientation] = _exif(path).get(ExifTags.Base.Orientation, 1)
    return np.asarray(ImageOps.exif_transpose(turned))


def write_copy(image: np.ndarray, path: Path) -> Path:
    with replacing(path) as draft:
        Image.fromarray(shrunk(image, COPY_SIDE)).save(draft, quality=95)
    return path


def _exif(path: Path) -> dict[int, Any]:
    """A photo is worth having even where its tags are damaged."""
    try:
        with Image.open(path) as photo:
            return {**photo.getexif(), **photo.getexif().get_ifd(ExifTags.IFD.Exif)}
    except (SyntaxError, ValueError, OSError, struct.error):
        return {}


def _from_folder(source: Path, folder: Path, skipped: dict[Path, str]) -> Iterator[Photo]:
    paths = list_images([source])
    check_count(len(paths), source, "photos")
    for path, stored in read_each(progress_bar("Reading photos", paths), skipped):
        image, exif = upright(stored, path), _exif(path)
        millimetres = exif.get(ExifTags.Base.FocalLengthIn35mmFilm)
        focal = float(millimetres) / 36 if isinstance(millimetres, Real) and float(millimetres) > 0 else None
        size, copy = (image.shape[1], image.shape[0]), write_copy(image, folder / f"{paths.index(path):04}.jpg")
        yield Photo(path.name, copy, size, (size, exif.get(ExifTags.Base.Model), focal), focal, sharpness(image))


def _from_video(source: Path, folder: Path) -> Iterator[Photo]:
    """The sharpest frame of each stretch, so that a video of any length gives about `VIDEO_FRAMES`."""
    try:
        scores = [sharpness(frame.to_ndarray(format="rgb24")) for frame in _decode(source, "Scoring frames")]
        check_count(min(len(scores), VIDEO_FRAMES), source, "frames")
        stretches = np.array_split(np.arange(len(scores)), min(len(scores), VIDEO_FRAMES))
        chosen = {max(stretch, key=scores.__getitem__) for stretch in stretches}
        for index, frame in enumerate(_decode(source, "Copying frames")):
            if index in chosen:
                image = shrunk(np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90)), COPY_SIDE)
                size, copy = (image.shape[1], image.shape[0]), write_copy(image, folder / f"{index:05}.jpg")
                yield Photo(copy.name, copy, size, (size,), None, scores[index])
    except (av.FFmpegError, IndexError):
        raise RondoError(
            f"{source} is not a video that Rondo reads; name a folder of photos, a video, a transforms.json "
            "or the folder of a COLMAP model"
        ) from None


def _decode(source: Path, title: str) -> Iterator[av.VideoFrame]:
    # Opened here and kept to files, because FFmpeg would follow an address in a name or a playlist.
    with source.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "file"}) as video:
        stream = video.streams.video[0]
        total = stream.frames or MAX_VIDEO_FRAMES  # Not every container has a count.
        for index, frame in enumerate(progress_bar(title, video.decode(stream), total), 1):
            if max(index, stream.frames) > MAX_VIDEO_FRAMES:
                raise RondoError(f"{source} has over {MAX_VIDEO_FRAMES:,} frames, the limit; two minutes are enough")
            yield frame
