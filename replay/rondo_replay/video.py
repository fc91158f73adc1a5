"""A match as an MP4 or a GIF, made without a display or a GPU."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image
from tqdm import tqdm

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_replay.colours import Colour, palette
from rondo_replay.destination import check_destination
from rondo_replay.frames import count_frames, match_frames
from rondo_replay.games import GAMES
from rondo_replay.insets import Insets
from rondo_replay.match import Match
from rondo_replay.scoreboard import Scoreboard
from rondo_replay.topdown import MARGIN, TopDown

SMPTE_170M = 6
"""FFmpeg's number for the BT.601 colour matrix."""
Converter = Callable[[Image.Image], av.VideoFrame]


@dataclass(frozen=True)
class VideoFormat:
    name: str
    rate: Fraction
    """Frames a second. A GIF times its frames in whole hundredths of a second."""
    height: int
    """The most that the arena takes, in pixels. A long one may be half as wide again."""
    max_minutes: int


FORMATS = {
    ".mp4": VideoFormat("mp4", Fraction(25), 544, 60),
    ".gif": VideoFormat("gif", Fraction(50, 3), 440, 5),
}


def video_format(path: Path) -> VideoFormat:
    if path.suffix.lower() not in FORMATS:
        raise RondoError(f"{path}: a video's name must end in {' or '.join(FORMATS)}")
    return FORMATS[path.suffix.lower()]


def write_video(match: Match, path: Path) -> None:
    """Write every episode, in real time. The suffix of `path` chooses the format."""
    kind = video_format(path)
    check_destination(path, match.logs)
    if (minutes := sum(episode.seconds for episode in match.episodes) / 60) > kind.max_minutes:
        raise RondoError(
            f"{path} would run for {minutes:,.1f} minutes, and the limit for {kind.name.upper()} is "
            f"{kind.max_minutes}; replay a shorter match"
        )
    arena_size, strip = _layout(match, kind)
    view = GAMES[match.info.game.name].view(match, arena_size)
    count = count_frames(match, float(kind.rate), view.hold_seconds)
    # A GIF's palette has no room for a camera's colours.
    insets = Insets(match, match.info.robots if kind.name == "mp4" else (), arena_size[0])
    pictures = tqdm(_pictures(match, kind, view, insets), "Video", count, leave=False, unit="frame", disable=None)
    options = {"movflags": "faststart"} if kind.name == "mp4" else {}
    # An absolute path, because FFmpeg takes a name such as `12:30.mp4` for a protocol.
    with replacing(path) as draft, av.open(str(draft.absolute()), "w", kind.name, options=options) as file:
        stream, convert = (
            _mp4_stream(file, kind.rate) if kind.name == "mp4" else _gif_stream(file, kind.rate, palette(view.ground))
        )
        stream.width, stream.height = arena_size[0], arena_size[1] + strip + insets.height
        for number, picture in enumerate(pictures):
            frame = convert(picture)
            frame.pts, frame.time_base = number, 1 / kind.rate
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def _layout(match: Match, kind: VideoFormat) -> tuple[tuple[int, int], int]:
    """The size of the arena's picture and the scoreboard's height: even numbers, as yuv420p needs."""
    length, width = match.info.arena.size
    scale = min((kind.height * 1.5 - 2 * MARGIN) / length, (kind.height - 2 * MARGIN) / width)
    across, down = (2 * round(side * scale / 2 + MARGIN) for side in (length, width))
    return (max(across, kind.height), max(down, 4 * MARGIN)), 2 * round(kind.height * 0.0375)


def _pictures(match: Match, kind: VideoFormat, view: TopDown, insets: Insets) -> Iterator[Image.Image]:
    (width, height), strip = _layout(match, kind)
    scoreboard = Scoreboard((width, strip), len(match.episodes))
    picture = Image.new("RGB", (width, height + strip + insets.height))
    for frame in match_frames(match, float(kind.rate), view.hold_seconds):
        picture.paste(scoreboard.draw(frame, view.verdict(frame)))
        picture.paste(view.draw(frame), (0, strip))
        picture.paste(insets.draw(frame.time), (0, strip + height))
        yield picture


def _mp4_stream(file: OutputContainer, rate: Fraction) -> tuple[av.VideoStream, Converter]:
    stream = file.add_stream("libx264", rate, {"preset": "superfast", "crf": "22", "bf": "0"})
    stream.pix_fmt = "yuv420p"
    stream.thread_type = "FRAME"  # Encoding then overlaps with drawing.
    # The conversion below is BT.601. Left unsaid, players guess from the picture's size.
    stream.codec_context.colorspace = SMPTE_170M
    reformatter = VideoReformatter()

    def convert(picture: Image.Image) -> av.VideoFrame:
        # FFmpeg converts from BGR faster than from RGB.
        pixels = np.frombuffer(picture.tobytes("raw", "BGR"), np.uint8).reshape(picture.height, -1, 3)
        frame = av.VideoFrame.from_numpy_buffer(pixels, format="bgr24")
        return reformatter.reformat(frame, format="yuv420p")

    return stream, convert


def _gif_stream(file: OutputContainer, rate: Fraction, shades: list[Colour]) -> tuple[av.VideoStream, Converter]:
    """One palette and no dithering keep still pixels the same, so a frame stores only what moved."""
    stream = cast(av.VideoStream, file.add_stream("gif", rate))
    stream.pix_fmt = "pal8"
    colours = np.array(shades, np.uint8)
    swatch = Image.new("P", (1, 1))
    swatch.putpalette(colours.tobytes())
    argb = np.full((256, 4), 255, np.uint8)
    argb[: len(colours), 1:] = colours

    def convert(picture: Image.Image) -> av.VideoFrame:
        indices = np.asarray(picture.quantize(palette=swatch, dither=Image.Dither.NONE))
        # PyAV takes this pair for pal8, but its stubs do not say so.
        return av.VideoFrame.from_ndarray((indices, argb), format="pal8")  # type: ignore[arg-type]

    return stream, convert
