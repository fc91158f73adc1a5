"""A camera's saved frames, as its sensor laid them out."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from rondo_core.errors import RondoError

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
MAX_IMAGES = 2_000
MAX_PIXELS = 64_000_000
MAX_SIDE = 20_000


def list_images(sources: Iterable[Path]) -> list[Path]:
    """The files named and the images directly inside the folders named, each once."""
    paths: list[Path] = []
    for source in sources:
        if not source.exists():
            raise RondoError(f"{source} does not exist; name image files, or a folder of them")
        if not source.is_dir():
            paths.append(source)
            continue
        # macOS leaves a hidden `._NAME.jpg` beside each photo on a memory card.
        found = [path for path in source.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] != "."]
        if not found:
            raise RondoError(f"{source} holds no images; Rondo reads {', '.join(SUFFIXES)}, and not subfolders")
        paths += sorted(found)
    paths = list({path.resolve(): path for path in paths}.values())
    if len(paths) > MAX_IMAGES:
        raise RondoError(f"{len(paths):,} images are over the limit of {MAX_IMAGES:,}; a few dozen are enough")
    return paths


def read_image(path: Path) -> np.ndarray:
    """RGB uint8 `[row, column, 3]`. An error gives the reason alone, for the caller to put after the file's name.

    EXIF rotation is ignored: it says how the camera was held, and the lens turns with the sensor.
    """
    too_large = RondoError(f"over the limit of {MAX_PIXELS:,} pixels, or {MAX_SIDE:,} on a side")
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS or max(image.size) > MAX_SIDE:
                raise too_large
            if image.mode.startswith("I"):
                # Pillow would clip 16 bits to white, and sensors of 10 or 12 bits fill only the low ones.
                deep = np.asarray(image, np.float32)
                return (deep * (255 / max(deep.max(), 1))).astype(np.uint8)[..., None].repeat(3, -1)
            return np.asarray(image.convert("RGB"))
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise RondoError("not an image that Rondo reads; save it as JPEG or PNG") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise RondoError(f"unreadable: {getattr(error, 'strerror', None) or 'damaged or cut short'}") from None


def read_each(paths: Iterable[Path], skipped: dict[Path, str]) -> Iterator[tuple[Path, np.ndarray]]:
    """The images that can be read. The reason for each other one is put in `skipped`."""
    for path in paths:
        try:
            yield path, read_image(path)
        except RondoError as reason:
            skipped[path] = str(reason)


def summarise_skipped(skipped: dict[Path, str]) -> list[str]:
    """A phrase for each reason, with the first file that it applies to."""
    files: dict[str, list[Path]] = {}
    for path, reason in skipped.items():
        files.setdefault(reason, []).append(path)
    return [
        f"{paths[0].name}{f' and {len(paths) - 1} more' if paths[1:] else ''}: {reason}"
        for reason, paths in files.items()
    ]
