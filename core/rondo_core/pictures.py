"""The RGB pixels in a sensor_msgs Image or CompressedImage. An error reads on from the topic's name."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import Image

from rondo_core.errors import RondoError

MAX_PIXELS = 16_000_000
ENCODINGS: dict[str, tuple[int, int | None]] = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "nv12": (1, cv2.COLOR_YUV2RGB_NV12),
    "nv21": (1, cv2.COLOR_YUV2RGB_NV21),
}
"""Bytes a pixel in each row, and the way to RGB. With one byte, half as many rows of colour follow the grey ones."""

Size = tuple[int, int]
"""Width and height."""


def read_picture(message: Any, least: Size) -> np.ndarray:
    """uint8 `[row, column, 3]`, halved for as long as that is exact and leaves a size of `least`."""
    return _decompress(message, least) if hasattr(message, "format") else _unpack(message, least)


def _unpack(message: Any, least: Size) -> np.ndarray:
    encoding, width, height, step = message.encoding, message.width, message.height, message.step
    _require_colour(encoding)
    if encoding not in ENCODINGS:
        raise RondoError(f"has the encoding '{encoding}'; set the driver to one of {', '.join(ENCODINGS)}")
    _require_size(width, height)
    depth, conversion = ENCODINGS[encoding]
    if (depth < 3 and width % 2) or (depth == 1 and height % 2):
        raise RondoError(f"is {width} × {height}, and {encoding} cannot have an odd side")
    rows, data = height * 3 // 2 if depth == 1 else height, np.frombuffer(message.data, np.uint8)
    if step < width * depth or len(data) < rows * step:
        raise RondoError(f"has {len(data):,} bytes in rows of {step:,}, too few for {width} × {height} in {encoding}")
    pixels = data[: rows * step].reshape(rows, step)[:, : width * depth].reshape(rows, width, depth)
    if depth >= 3:  # Its channels can be put in order once there are fewer pixels.
        pixels = _halve(pixels, least)
    return _halve(pixels if conversion is None else cv2.cvtColor(pixels, conversion), least)


def _decompress(message: Any, least: Size) -> np.ndarray:
    _require_colour(message.format)
    try:
        with Image.open(io.BytesIO(message.data), formats=("JPEG", "PNG")) as file:
            _require_size(*file.size)
            _require_colour("mono" if Image.getmodebase(file.mode) == "L" else file.mode)
            file.draft("RGB", _halved(file.size, least))  # A JPEG decodes much faster at a fraction of its size.
            pixels = _halve(np.asarray(file.convert("RGB")), least)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise RondoError(f"holds no whole JPEG or PNG; its format is '{message.format}'") from None
    # image_transport names the order in which it gave the channels to OpenCV, which took them for BGR.
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) if "compressed rgb" in message.format else pixels


def _require_colour(encoding: str) -> None:
    if "bayer" in encoding.rpartition("compressed")[2]:
        raise RondoError("is a raw Bayer mosaic; set the driver to rgb8, or use image_proc's image_color")
    if encoding.startswith(("mono", "8UC1", "16UC1")):
        raise RondoError("is grey, and the policy needs colour; set the driver to rgb8")


def _require_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise RondoError(f"is {width} × {height}; a picture must have from 1 to {MAX_PIXELS:,} pixels")


def _halved(size: Size, least: Size) -> Size:
    width, height = size
    while width % 2 == height % 2 == 0 and width >= 2 * least[0] and height >= 2 * least[1]:
        width, height = width // 2, height // 2
    return width, height


def _halve(pixels: np.ndarray, least: Size) -> np.ndarray:
    """In steps, because OpenCV has vector code for a factor of two alone."""
    width, _ = _halved((pixels.shape[1], pixels.shape[0]), least)
    while pixels.shape[1] > width:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return pixels
