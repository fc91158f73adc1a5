"""A match as an MP4 or a GIF, made without a display or a GPU."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Literal, Protocol, cast

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image
from tqdm import tqdm

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.log.format import SWARM_ROBOTS, Entrant
from rondo_replay.drawing.colours import Colour, covering, palette, sampled_palette
from rondo_replay.drawing.frames import Frame, Screen, count_frames, match_frames
from rondo_replay.games import game_of
from rondo_replay.match.match import Match
from rondo_replay.video.overhead import Overhead

SMPTE_170M = 6
"""FFmpeg's number for the BT.601 colour matrix."""
PALETTE_FRAMES = 10
COMMENT = "Rondo"
"""In each video, by which a later one knows that it may take its place."""
CameraKind = Literal["3d", "overhead"]
Converter = Callable[[Image.Image], av.VideoFrame]


class Film(Protocol):
    size: tuple[int, int]
    hold_seconds: float
    """How long a decided episode's last moment is shown."""

    def draw(self, frame: Frame) -> Image.Image: ...


@dataclass(frozen=True)
class VideoFormat:
    name: str
    rate: Fraction
    """Frames a second. A GIF times its frames in whole hundredths of a second."""
    height: int
    """The most that an arena from above takes, in pixels."""
    screen: tuple[int, int]
    """The size of a picture in 3-D."""
    max_minutes: int


FORMATS = {
    ".mp4": VideoFormat("mp4", Fraction(25), 544, (960, 540), 60),
    ".gif": VideoFormat("gif", Fraction(50, 3), 440, (640, 360), 5),
}


def can_film(seconds: float) -> bool:
    """Whether a match of that length makes an MP4."""
    return seconds / 60 <= FORMATS[".mp4"].max_minutes


def default_camera(match: Match) -> CameraKind:
    """From above for a swarm, and where there is no shape to show: of planar bodies, or of robots without poses."""

    def has_shape(robot: Entrant) -> bool:
        spec = match.specs.get(robot.model)
        return bool((spec.model if spec else robot.model) and len(match.tracks[robot.name]))

    shapeless = match.info.swarm or not any(map(has_shape, match.info.robots))
    return "overhead" if shapeless and game_of(match).view else "3d"


def write_video(match: Match, path: Path, camera: CameraKind | None = None) -> None:
    """Write every episode, in real time. The suffix of `path` chooses the format."""
    kind = FORMATS[path.suffix.lower()]
    if (minutes := sum(episode.seconds for episode in match.episodes) / 60) > kind.max_minutes:
        raise RondoError(
            f"{path} would run for {minutes:,.1f} minutes, and the limit for {kind.name.upper()} is "
            f"{kind.max_minutes}; replay a shorter match"
        )
    film = _film(match, kind, camera or default_camera(match))
    with replacing(path) as draft:
        _encode(match, film, kind, draft)
        if kind.name == "gif":
            _comment_gif(draft)


def _encode(match: Match, film: Film, kind: VideoFormat, path: Path) -> None:
    rate = float(kind.rate)
    count = count_frames(match, rate, film.hold_seconds)
    frames = tqdm(match_frames(match, rate, film.hold_seconds), "Video", count, leave=False, unit="frame", disable=None)
    options = {"movflags": "faststart"} if kind.name == "mp4" else {}
    # An absolute path, because FFmpeg takes a name such as `12:30.mp4` for a protocol.
    with av.open(str(path.absolute()), "w", kind.name, options=options) as file:
        file.metadata["comment"] = COMMENT
        if kind.name == "mp4":
            stream, convert = _mp4_stream(file, kind.rate)
        else:
            stream, convert = _gif_stream(file, kind.rate, _shades(match, film, rate))
        stream.width, stream.height = film.size
        for number, picture in enumerate(map(film.draw, frames)):
            frame = convert(picture)
            frame.pts, frame.time_base = number, 1 / kind.rate
            file.mux(stream.encode(frame))
        file.mux(stream.encode())


def _comment_gif(path: Path) -> None:
    """FFmpeg writes no comment extension. It goes before the trailer, which is the last byte."""
    with path.open("rb+") as file:
        file.seek(-1, io.SEEK_END)
        file.write(b"!\xfe%c%s\0;" % (len(COMMENT), COMMENT.encode()))


def _film(match: Match, kind: VideoFormat, camera: CameraKind) -> Film:
    game, log = game_of(match), next(iter(match.logs))
    if camera == "overhead":
        if game.view is None:
            raise RondoError(f"{log} is of a skill, which has no arena to see from above; leave out --camera")
        return Overhead(match, game.view, kind.height)
    if match.info.swarm:
        raise RondoError(f"{log} has over {SWARM_ROBOTS} robots, the limit for a video in 3-D; leave out --camera")
    if match.info.game.solo and not len(match.tracks[match.info.robots[0].name]):
        raise RondoError(f"{log} has no poses of any robot to draw; add a log that has them, or leave out --video")
    return game.broadcast(Screen(kind.screen, float(kind.rate), grain=kind.name == "mp4"))


def _shades(match: Match, film: Film, rate: float) -> list[Colour]:
    apart = max(1, count_frames(match, rate, film.hold_seconds) // PALETTE_FRAMES)
    pictures = map(film.draw, islice(match_frames(match, rate, film.hold_seconds), 0, None, apart))
    if not isinstance(film, Overhead):
        return sampled_palette(pictures)
    drawn, (width, height) = palette(film.ground), film.size
    if not film.inset_height:
        return drawn
    strips = (picture.crop((0, height - film.inset_height, width, height)) for picture in pictures)
    return [*drawn, *covering(strips, 256 - len(drawn))]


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
