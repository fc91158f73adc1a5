"""The colour of a baked room along a ray. `room` describes what is looked up here."""

from collections.abc import Sequence

import numpy as np
import torch
import warp as wp

from rondo_sim.common.kernels import launch
from rondo_sim.sensors.camera.room import Room

wp.set_module_options({"enable_backward": False, "fast_math": True})

FAR = 1e9
OPAQUE = 0.01
"""With less light than this left to come through, a ray stops."""


@wp.struct
class Layout:
    """Where one room lies in an `Atlas`. Sizes are columns, then rows."""

    floor: int
    floor_size: wp.vec2i
    floor_scale: wp.vec2
    shells: int
    face_size: wp.vec2i
    first_box: int
    boxes: int
    background: wp.vec3


@wp.struct
class Atlas:
    """Any number of rooms, stored once for all worlds."""

    rooms: wp.array(dtype=Layout)
    boxes: wp.array(dtype=wp.vec3)
    scales: wp.array(dtype=wp.vec3)
    """One over `boxes`."""
    texels: wp.array(dtype=wp.uint32)


def pack(rooms: Sequence[Room], device: str) -> Atlas:
    layouts, texels, used, boxes = [], [], 0, 0
    for room in rooms:
        floor, layout = np.pad(room.floor, ((0, 0), (0, 0), (0, 1)), constant_values=255), Layout()
        layout.floor, layout.shells = used, used + floor.size // 4
        layout.floor_size, layout.face_size = wp.vec2i(*floor.shape[1::-1]), wp.vec2i(*room.shells.shape[3:1:-1])
        layout.floor_scale = wp.vec2(*(0.5 / np.array(room.info.floor)))
        layout.first_box, layout.boxes, layout.background = boxes, len(room.shells), wp.vec3(*room.info.background)
        layouts.append(layout)
        texels += [floor.ravel(), room.shells.ravel()]
        used, boxes = used + (floor.size + room.shells.size) // 4, boxes + len(room.shells)
    atlas = Atlas()
    atlas.rooms = wp.array(layouts, dtype=Layout, device=device)
    sizes = np.concatenate([room.info.boxes for room in rooms])
    atlas.boxes, atlas.scales = (wp.array(values, dtype=wp.vec3, device=device) for values in (sizes, 1 / sizes))
    atlas.texels = wp.array(np.concatenate(texels).view("<u4"), device=device)
    return atlas


@wp.func
def _texture(texels: wp.array(dtype=wp.uint32), first: int, size: wp.vec2i, u: float, v: float) -> wp.vec4:
    """Bilinear, at u and v from 0 to 1."""
    x, y = wp.clamp(u, 0.0, 0.9999) * float(size[0] - 1), wp.clamp(v, 0.0, 0.9999) * float(size[1] - 1)
    column, row = int(x), int(y)
    at = first + row * size[0] + column
    a, b, c, d = texels[at], texels[at + 1], texels[at + size[0]], texels[at + size[0] + 1]
    if (a | b | c | d) == wp.uint32(0):
        return wp.vec4()
    # With weights that add up to 256, one 32-bit product blends two channels.
    right, up = wp.uint32(256.0 * (x - float(column)) + 0.5), wp.uint32(256.0 * (y - float(row)) + 0.5)
    byte, pair, low = wp.uint32(8), wp.uint32(0x00FF00FF), wp.uint32(0xFFFF)
    wd = (right * up) >> byte
    wa, wb, wc = wp.uint32(256) + wd - right - up, right - wd, up - wd
    rb = wa * (a & pair) + wb * (b & pair) + wc * (c & pair) + wd * (d & pair)
    ga = wa * (a >> byte & pair) + wb * (b >> byte & pair) + wc * (c >> byte & pair) + wd * (d >> byte & pair)
    half = wp.uint32(16)
    return wp.vec4(float(rb & low), float(ga & low), float(rb >> half), float(ga >> half)) * (1.0 / 65280.0)


@wp.func
def _face(atlas: Atlas, room: Layout, shell: int, p: wp.vec3, t: float, times: wp.vec3) -> wp.vec4:
    """Where a ray crosses a shell at `p`. Of its `times` at the planes across x, y and z, `t` is the one."""
    q = wp.cw_mul(p, atlas.scales[room.first_box + shell])
    face, u, v = 4, q[0], 0.5 + 0.5 * q[1]
    if t == times[0]:
        face, u, v = wp.where(p[0] > 0.0, 0, 1), q[1], q[2]
    elif t == times[1]:
        face, v = wp.where(p[1] > 0.0, 2, 3), q[2]
    first = room.shells + (5 * shell + face) * room.face_size[0] * room.face_size[1]
    return _texture(atlas.texels, first, room.face_size, 0.5 + 0.5 * u, v)


@wp.func
def _over(front: wp.vec4, back: wp.vec4) -> wp.vec4:
    return front + (1.0 - front[3]) * back


@wp.func
def floor_colour(atlas: Atlas, index: int, point: wp.vec3) -> wp.vec3:
    room = atlas.rooms[index]
    u, v = 0.5 + point[0] * room.floor_scale[0], 0.5 + point[1] * room.floor_scale[1]
    texel = _texture(atlas.texels, room.floor, room.floor_size, u, v)
    return wp.vec3(texel[0], texel[1], texel[2])


@wp.func
def room_colour(atlas: Atlas, index: int, origin: wp.vec3, direction: wp.vec3) -> wp.vec3:
    room, seen = atlas.rooms[index], wp.vec4()
    side = wp.vec3(wp.sign(direction[0]), wp.sign(direction[1]), wp.sign(direction[2]))
    pace = wp.cw_div(wp.vec3(1.0), wp.max(wp.abs(direction), wp.vec3(1e-6)))
    along, descending = wp.cw_mul(origin, side), side[2] < 0.0
    to_floor = wp.where(descending, origin[2] * pace[2], FAR)

    # From outside the clear space, as photos are taken, a ray first enters shells, and may miss the inner ones.
    innermost = int(0)
    if wp.min(atlas.boxes[room.first_box] - wp.abs(origin)) < 0.0:
        for count in range(room.boxes):
            shell = room.boxes - 1 - count
            box = atlas.boxes[room.first_box + shell]
            entries, exits = wp.cw_mul(-box - along, pace), wp.cw_mul(box - along, pace)
            t, out = wp.max(entries), wp.min(exits)
            if t >= wp.min(out, to_floor) or out <= 0.0:
                innermost = shell + 1
                break
            if t > 0.0:
                seen = _over(seen, _face(atlas, room, shell, origin + t * direction, t, entries))

    for shell in range(innermost, room.boxes):
        box = atlas.boxes[room.first_box + shell]
        exits = wp.cw_mul(box - along, pace)
        t = wp.min(exits)
        if t >= to_floor:
            break
        seen = _over(seen, _face(atlas, room, shell, origin + t * direction, t, exits))
        if seen[3] > 1.0 - OPAQUE:
            return wp.vec3(seen[0], seen[1], seen[2])

    behind = room.background
    if descending:
        behind = floor_colour(atlas, index, origin + to_floor * direction)
    return wp.vec3(seen[0], seen[1], seen[2]) + (1.0 - seen[3]) * behind


@wp.kernel
def _trace(
    atlas: Atlas, origins: wp.array(dtype=wp.vec3), directions: wp.array(dtype=wp.vec3), out: wp.array(dtype=wp.vec3)
) -> None:
    ray = wp.tid()
    out[ray] = room_colour(atlas, 0, origins[ray], directions[ray])


def room_colours(room: Room, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """From 0 to 1, along rays `[..., 3]` in the arena's frame."""
    rays = [torch.tensor(values, dtype=torch.float32) for values in np.broadcast_arrays(origins, directions)]
    colours = torch.zeros(rays[0].shape)
    flat = [values.reshape(-1, 3).contiguous() for values in (*rays, colours)]
    launch(_trace, len(flat[0]), colours.device, pack([room], "cpu"), *flat)
    return colours.numpy()
