"""What a team senses of the bodies around it. A test holds it to `rondo_core.surroundings`, which robots run."""

from functools import partial

import numpy as np
import torch
import warp as wp
from torch import Tensor

from rondo_core.arena import PlayingArea
from rondo_core.readings import MESSAGES, OBJECTS, Readings, Signal
from rondo_core.rules import RED
from rondo_core.surroundings import Inbox, Senses
from rondo_core.tracking import Tracks
from rondo_sim.common.cell_search import Cells, search
from rondo_sim.common.kernels import Kernel, unturned
from rondo_sim.config.world import WorldConfig
from rondo_sim.sensors.short_sight import ShortSight
from rondo_sim.world.arenas import Arenas


class Surroundings:
    """One team's, under one setting of the senses. Readings are `[world, robot, row, column]`."""

    def __init__(
        self,
        teams: tuple[slice, slice],
        side: int,
        area: PlayingArea,
        senses: Senses,
        arenas: Arenas,
        sight: ShortSight | None,
    ) -> None:
        worlds, device, self._sizes = len(arenas.size), arenas.size.device, arenas.size
        self._own, self._other, self._area, self._senses = teams[side], teams[1 - side], area, senses
        self._forwards, size = -1.0 if side == RED else 1.0, self._own.stop - self._own.start
        self._shape, self._device, self._sight = (worlds, size), device, sight
        sizes = {"teammates": size, MESSAGES: size, "opponents": self._other.stop - self._other.start}
        sizes["obstacles"] = area.arena.obstacles
        self._cells = {name: Cells(worlds, count, device) for name, count in sizes.items()}
        self._found = torch.empty(worlds * size, senses.neighbours, 2, device=device)
        self._nothing = torch.empty(worlds, max(sizes.values()) + len(area.movables), 0, device=device)
        self._radii = torch.full((1, 1, 1), area.arena.obstacle_radius, device=device).expand(
            worlds, sizes["obstacles"], 1
        )
        self._marks = {}
        for signal in area.marks:
            table = arenas.size.new_tensor(arenas.each(partial(_marks, signal)))
            places = self._forwards * torch.complex(table[..., 0], table[..., 1])
            self._marks[signal.name] = places, torch.ones_like(places, dtype=torch.bool), table[..., 2:]
        listed = [OBJECTS, *(each.name for each in area.equipment), *self._marks]
        kernels = {"walls": _walls} | dict.fromkeys(sizes, _nearest) | dict.fromkeys(listed, _listed)
        self._kernels = {
            name: Kernel(kernel, worlds * size, device, nanoseconds=20 * min(sizes.get(name, 1), 30))
            for name, kernel in kernels.items()
        }

    def read(self, bodies: Tracks, present: Tensor, obstacles: Tensor) -> Readings:
        """`bodies` and the mask `present` are `[world, body]`, and end with the area's `movables`."""
        area, own, other, none = self._area, self._own, self._other, self._nothing
        places, headings, velocities = bodies.position, bodies.heading, bodies.velocity
        viewers, readings = (places[:, own], headings[:, own]), {"walls": self._table(4, 3)}
        self._kernels["walls"](*viewers, self._forwards, self._sizes, readings["walls"])

        def listed(name: str, members: slice, vectors: int) -> None:
            readings[name] = table = self._table(members.stop - members.start, 3 + 2 * vectors)
            columns = (each[:, members] for each in (present, places, velocities, headings))
            self._kernels[name](*viewers, *columns, vectors, none, table)

        if area.has_obstacles:
            readings["obstacles"] = self._nearest("obstacles", viewers, obstacles, None, None, self._radii)
        for name, members in (("teammates", own), ("opponents", other)):
            columns = (each[:, members] for each in (places, present, velocities))
            readings[name] = self._nearest(name, viewers, *columns, none)
        for body, each in enumerate(area.equipment, places.shape[1] - len(area.movables)):
            listed(each.name, slice(body, body + 1), vectors=1)
        if area.arena.objects:
            listed(OBJECTS, slice(places.shape[1] - len(area.arena.objects), places.shape[1]), vectors=2)
        for name, (marks, there, details) in self._marks.items():
            readings[name] = table = self._table(marks.shape[1], 2 + details.shape[2])
            self._kernels[name](*viewers, there, marks, marks, marks, 0, details, table)
        return self._sight.limit(readings, viewers, bodies) if self._sight else readings

    def overheard(self, places: Tensor, headings: Tensor, inbox: Inbox) -> Readings:
        """The reading `messages`, for listeners at those poses `[world, body]`."""
        columns = (each[:, self._own] for each in (inbox.position, inbox.heard, inbox.heading, inbox.words))
        return {MESSAGES: self._nearest(MESSAGES, (places[:, self._own], headings[:, self._own]), *columns)}

    def _nearest(
        self,
        name: str,
        viewers: tuple[Tensor, Tensor],
        members: Tensor,
        there: Tensor | None,
        vectors: Tensor | None,
        details: Tensor,
    ) -> Tensor:
        among_them = name in ("teammates", MESSAGES)
        rows = min(members.shape[1] - among_them, self._senses.neighbours)
        table = self._table(max(rows, 0), 3 + 2 * (vectors is not None) + details.shape[2])
        if table.numel():
            self._cells[name].fill(members, there)
            radius = self._area.arena.obstacle_radius * (name == "opponents" and self._senses.occlusion)
            searched = *self._cells[name].arrays, radius, *self._cells["obstacles"].arrays, self._found[:, :rows]
            columns = members, members if vectors is None else vectors, details
            self._kernels[name](*viewers, among_them, self._senses.range, *searched, *columns, table)
        return table

    def _table(self, rows: int, columns: int) -> Tensor:
        return torch.zeros(*self._shape, rows, columns, device=self._device)


def _marks(signal: Signal, config: WorldConfig) -> np.ndarray:
    return np.array(config.area.marks[signal])


@wp.func
def _put(row: wp.array(dtype=float), column: int, vector: wp.vec2) -> None:
    row[column] = vector[0]
    row[column + 1] = vector[1]


@wp.kernel
def _walls(
    first: int,
    origins: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    forwards: float,
    sizes: wp.array2d(dtype=float),
    table: wp.array4d(dtype=float),
) -> None:
    thread = first + wp.tid()
    world, own = thread // origins.shape[1], thread % origins.shape[1]
    outwards = wp.vec2(forwards, 0.0)
    for wall in range(4):
        _put(table[world, own, wall], 0, unturned(outwards, headings[world, own]))
        table[world, own, wall, 2] = sizes[world, wall % 2] / 2.0 - wp.dot(outwards, origins[world, own])
        outwards = wp.vec2(-outwards[1], outwards[0])


@wp.kernel
def _nearest(
    first: int,
    origins: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    among_them: wp.bool,
    reach: float,
    frames: wp.array(dtype=wp.vec4),
    firsts: wp.array2d(dtype=int),
    entries: wp.array2d(dtype=wp.vec3),
    radius: float,
    disc_frames: wp.array(dtype=wp.vec4),
    disc_firsts: wp.array2d(dtype=int),
    discs: wp.array2d(dtype=wp.vec3),
    found: wp.array2d(dtype=wp.vec2),
    places: wp.array2d(dtype=wp.vec2),
    vectors: wp.array2d(dtype=wp.vec2),
    details: wp.array3d(dtype=float),
    table: wp.array4d(dtype=float),
) -> None:
    """A row is a place, a vector if there is room for one, the details, and a 1."""
    thread = first + wp.tid()
    world, own = thread // origins.shape[1], thread % origins.shape[1]
    origin = origins[world, own]
    heading = headings[world, own]
    itself, last = wp.where(among_them, own, -1), table.shape[3] - 1
    count = search(
        origin,
        itself,
        reach,
        frames[world],
        firsts[world],
        entries[world],
        radius,
        disc_frames[world],
        disc_firsts[world],
        discs[world],
        found[thread],
    )
    for rank in range(count):
        member, row = int(found[thread, rank][1]), table[world, own, rank]
        _put(row, 0, unturned(places[world, member] - origin, heading))
        if last - details.shape[2] > 2:
            _put(row, 2, unturned(vectors[world, member], heading))
        for detail in range(details.shape[2]):
            row[last - details.shape[2] + detail] = details[world, member, detail]
        row[last] = 1.0


@wp.kernel
def _listed(
    first: int,
    origins: wp.array2d(dtype=wp.vec2),
    headings: wp.array2d(dtype=wp.vec2),
    present: wp.array2d(dtype=wp.bool),
    places: wp.array2d(dtype=wp.vec2),
    velocities: wp.array2d(dtype=wp.vec2),
    facings: wp.array2d(dtype=wp.vec2),
    vectors: int,
    details: wp.array3d(dtype=float),
    table: wp.array4d(dtype=float),
) -> None:
    """A row for each member: its place, so many of the `vectors`, and then a 1 or else its details."""
    thread = first + wp.tid()
    world, own = thread // origins.shape[1], thread % origins.shape[1]
    heading = headings[world, own]
    for member in range(places.shape[1]):
        row, offset = table[world, own, member], unturned(places[world, member] - origins[world, own], heading)
        if present[world, member] and wp.isfinite(offset):
            _put(row, 0, offset)
            if vectors > 0:
                _put(row, 2, unturned(velocities[world, member], heading))
                row[2 + 2 * vectors] = 1.0
            if vectors > 1:
                _put(row, 4, unturned(facings[world, member], heading))
            for detail in range(details.shape[2]):
                row[2 + detail] = details[world, member, detail]
