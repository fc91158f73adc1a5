"""What every camera in a world sees alike: its room, light and colours, and where its bodies have lately been."""

import math
import re
from dataclasses import dataclass
from typing import Any, TypeVar

import mujoco
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from rondo_core.errors import RondoError
from rondo_core.settings import suggest
from rondo_sim.config.camera import rgb
from rondo_sim.sensors.camera.backdrop import pack
from rondo_sim.sensors.camera.room import Room
from rondo_sim.sensors.camera.shapes import SPHERE, visible_shapes
from rondo_sim.world.scene import JERSEY
from rondo_sim.world.simulation import Simulation

FLOOR, LINES, OBSTACLES = "floor", "lines", "obstacles"
LINE_WIDTHS = (0.008, 0.016)
"""As shares of the arena's width."""
PATCH_SHARES = (0.15, 0.4)
"""Of a ball's surface. A football's pentagons cover 0.28."""
Drawn = TypeVar("Drawn", bound=Any)


@dataclass(frozen=True)
class Looks:
    """Each is `[world, ...]`, and all but the first are described in `Views`."""

    swapped: Tensor
    """`[world, 2]`: whether the teams wear each other's jerseys, and whether they have each other's ends."""
    room: Tensor
    turned: Tensor
    light: Tensor
    boards: Tensor
    floor: Tensor
    lines: Tensor
    paint: Tensor
    patches: Tensor


class Scenery:
    def __init__(self, simulation: Simulation, seed: int) -> None:
        scenario, scene, device = simulation.scenario, simulation.scene, simulation.device
        assert scenario.camera is not None
        self.simulation, self.settings = simulation, scenario.camera
        self.generator = torch.Generator(device).manual_seed(seed)
        stance = simulation.robot.drive.stance
        angles = {f"{name}/{joint}": stance[joint] for name in scene.names for joint in stance}
        self.shapes = visible_shapes(scene.model, angles)
        rooms = [fitted_room(name, self.settings.enlarge, scenario.arena.size) for name in self.settings.rooms]
        self.atlas = pack(rooms, str(device))
        self.things = [_thing(scene.model, geom, scene.names) for geom in self.shapes.geom]
        """For each shape, its name in `camera.looks`, or none."""
        self._check_looks()
        self._colours = torch.tensor(self.shapes.colour, dtype=torch.float32, device=device)
        self._overhead = self._colours.new_tensor([0, 0, 1])
        self._sizes = simulation.geom_scales[:, self.shapes.geom, None]
        self._palettes = {
            (name, key): self._colours.new_tensor([*map(rgb, colours)])
            for name, look in self.settings.looks.items()
            for key, colours in look
            if colours
        }
        self._members = {
            name: torch.tensor([thing == name for thing in self.things], device=device)[:, None]
            for name in self.settings.looks
        }
        self._counterparts = torch.tensor([*map(self._counterpart, range(len(self.things)))], device=device)
        self._stays_put = torch.tensor([int(not thing.endswith(JERSEY)) for thing in self.things], device=device)
        self._swapped_share: Tensor | float = 0.0
        self.ages = torch.arange(math.ceil(self.settings.delay[1] * simulation.robot.control_rate) + 1, device=device)
        """In control steps."""
        self.history = simulation.poses().expand(len(self.ages), -1, -1, -1)
        """`[age, world, body, 7]`"""
        self.looks = self._draw()

    def swap_sides(self, worlds: Tensor) -> None:
        """From now on, the teams swap jerseys in half of the episodes, and seem to change ends in half.

        For that the room is turned half round, and each goal has the other's colours. `worlds` is a mask.
        """
        self._swapped_share = 0.5 * worlds[:, None]
        self.looks = self._draw()

    def follow(self, fresh: Tensor) -> None:
        """After each control step. The worlds of the mask `fresh` have begun an episode, and get a new look."""
        now = self.simulation.poses()
        self.history = torch.cat([now[None], torch.where(fresh[:, None, None], now, self.history[:-1])])
        self.looks = renewed(fresh, self._draw(), self.looks)

    def between(self, low: float, high: float, *shape: int) -> Tensor:
        """Random numbers `[world, ...]`."""
        size, device = (self.simulation.worlds, *shape), self.simulation.device
        return low + (high - low) * torch.rand(size, generator=self.generator, device=device)

    def within(self, most: float, *shape: int) -> Tensor:
        return self.between(-most, most, *shape)

    def _draw(self) -> Looks:
        settings, worlds = self.settings, self.simulation.worlds
        colours = self._colours.expand(worlds, -1, -1)
        patches = colours.new_zeros(worlds, len(self.things), 4)
        for name, members in self._members.items():
            if (name, "colours") in self._palettes:
                colours = torch.where(members, self._pick(name, "colours")[:, None], colours)
            if (name, "patches") in self._palettes:
                pattern = torch.cat([self._pick(name, "patches"), self.between(*PATCH_SHARES, 1)], 1)
                patches = torch.where(members, pattern[:, None], patches)
        swapped = self.between(0, 1, 2) < self._swapped_share
        colours = torch.where(swapped[:, self._stays_put, None], colours[:, self._counterparts], colours)
        paint = colours + self.within(settings.paint / 2, 1, 3) + self.within(settings.paint / 2, *colours.shape[1:])
        width = self.between(*LINE_WIDTHS, 1) * self.simulation.scenario.arena.size[1]
        return Looks(
            swapped=swapped,
            room=self._index(len(settings.rooms)).int(),
            turned=1 - 2 * swapped[:, 1].float(),
            light=normalize(self.within(1, 3) + self._overhead) * self.between(0.1, 0.6, 1),
            boards=(self.between(*settings.boards, 1) + self.within(settings.paint / 2, 3)).clamp(0, 1),
            floor=self._laid(FLOOR, torch.ones_like(width)),
            lines=self._laid(LINES, width),
            paint=torch.cat([paint.clamp(0, 1), self._sizes], -1),
            patches=patches,
        )

    def _laid(self, name: str, last: Tensor) -> Tensor:
        """A colour and then `last`, or zeros if the recipe names no colour."""
        if (name, "colours") not in self._palettes:
            return pad(0 * last, (3, 0))
        return torch.cat([(self._pick(name, "colours") + self.within(self.settings.paint, 3)).clamp(0, 1), last], 1)

    def _pick(self, name: str, key: str) -> Tensor:
        palette = self._palettes[name, key]
        return palette[self._index(len(palette))]

    def _index(self, count: int) -> Tensor:
        return self.between(0, count).long().clamp(max=count - 1)

    def _counterpart(self, shape: int) -> int:
        """A shape of what is the other side's, as a jersey or a goal is; or else itself."""
        own = self.things[shape]
        other = re.sub("^(blue|red)_", lambda side: "red_" if side[1] == "blue" else "blue_", own)
        return self.things.index(other) if other != own and other in self.things else shape

    def _check_looks(self) -> None:
        area = self.simulation.scenario.area
        known = [*dict.fromkeys(filter(None, self.things)), FLOOR, *[LINES] * bool(area.lines or area.circles)]
        balls = {thing for thing, kind in zip(self.things, self.shapes.kind, strict=True) if kind == SPHERE}
        for name, look in self.settings.looks.items():
            if name not in (*known, "blue_jersey", "red_jersey"):  # A team may be empty.
                raise RondoError(f"camera.looks: the game has no '{name}'; {suggest(name, known)}")
            if look.patches and name not in balls:
                raise RondoError(f"camera.looks.{name}.patches: only a ball has patches; leave them out")


def renewed(fresh: Tensor, new: Drawn, old: Drawn) -> Drawn:
    """Of two dataclasses of `[world, ...]`, the new one's values in the worlds of the mask `fresh`."""
    pairs = zip(vars(new).values(), vars(old).values(), strict=True)
    return type(new)(*(torch.where(fresh.view(-1, *[1] * (a.ndim - 1)), a, b) for a, b in pairs))


def fitted_room(name: str, enlarge: float, arena: tuple[float, float]) -> Room:
    room = Room.plain() if name == "plain" else Room.load(name).enlarged(enlarge)
    length, width = (round(2 * half, 3) for half in room.info.clear[:2])
    if arena[0] > length or arena[1] > width:
        raise RondoError(
            f"camera.rooms: {name} has {length:g} × {width:g} m of clear floor, and arena.size is "
            f"{arena[0]:g} × {arena[1]:g} m; use a smaller arena, a larger room, a larger camera.enlarge, or `plain`"
        )
    return room


def _thing(model: mujoco.MjModel, geom: int, robots: list[str]) -> str:
    """The name by which `camera.looks` knows a geom, or none."""
    owner, _, part = model.geom(geom).name.partition("/")
    body = model.body(model.body_rootid[model.geom_bodyid[geom]]).name.partition("/")[0]
    if body in robots:
        return f"{body.rstrip('0123456789')}_{JERSEY}" if part == JERSEY else ""
    return OBSTACLES if re.fullmatch(r"obstacle\d+", body) else owner
