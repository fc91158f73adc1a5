"""Draws many views at once: the room, the arena's boards over it, and the game's shapes over both.

The room gets one ray a pixel, because a bake is already as soft as a pixel. The boards' edges are smoothed exactly,
and shapes get four rays, since a far ball is little more than a pixel wide.
"""

from dataclasses import dataclass

import numpy as np
import torch
import warp as wp
from torch import Tensor

from rondo_core.arena import PlayingArea
from rondo_core.lens import FROM_OPTICAL, Lens
from rondo_sim.common.kernels import Kernel
from rondo_sim.sensors.camera.backdrop import Atlas, floor_colour, room_colour
from rondo_sim.sensors.camera.markings import Markings, marked, markings_of
from rondo_sim.sensors.camera.shapes import MISS, SPHERE, Shapes, meet, on_a_patch

wp.set_module_options({"enable_backward": False, "fast_math": True})

BOARD_HEIGHT = 0.08
"""Of the arena's walls, in metres: enough to stop a ball, and low enough to see the room over."""
SUBPIXELS = ((0, 1), (1, 3), (2, 0), (3, 2))
"""Of a 4 × 4 grid in each pixel. No two share a row or a column, so upright and level edges get five levels."""


@dataclass(frozen=True)
class Views:
    """Each is `[view, ...]`. A pose is x, y, z and then a quaternion w, x, y, z, as in MuJoCo."""

    poses: Tensor
    """`[view, body, 7]`, for `Shapes.body`."""
    viewer: Tensor
    """int32: the body that carries the camera. Its own shapes are not drawn."""
    mount: Tensor
    """`[view, 7]`: the camera on that body, with x forward and z up."""
    room: Tensor
    """int32"""
    turned: Tensor
    """-1 where the room is turned half round about the arena's centre, and else 1."""
    light: Tensor
    """`[view, 3]`: towards the light. Its length is the share of brightness that comes from there."""
    boards: Tensor
    """`[view, 3]`: their colour."""
    floor: Tensor
    """`[view, 4]`: the colour of a carpet between the boards, and then 1; or zeros, for the room's own floor."""
    lines: Tensor
    """`[view, 4]`: the colour of the floor's markings, and then their width, which may be 0."""
    paint: Tensor
    """`[view, shape, 4]`: a colour, then a factor on the size."""
    patches: Tensor
    """`[view, shape, 4]`: the colour of a ball's patches, and then the share of it that they cover, which may be 0."""


@wp.struct
class Fixed:
    """What all views share."""

    kind: wp.array(dtype=int)
    body: wp.array(dtype=int)
    position: wp.array(dtype=wp.vec3)
    to_unit: wp.array(dtype=wp.mat33)
    radius: wp.array(dtype=float)
    rays: wp.array(dtype=wp.vec3)
    subrays: wp.array2d(dtype=wp.vec3)
    pixel: float
    """The widest pixel, in radians."""
    field: float
    """From the camera's axis to its furthest corner, in radians."""
    arena: wp.vec2
    board_height: float
    markings: Markings


@wp.struct
class Eye:
    origin: wp.vec3
    turn: wp.mat33
    targets: int


@wp.struct
class Target:
    """A shape that a view may see, in the camera's frame."""

    towards: wp.vec3
    cone: float
    """The cosine of the angle from `towards` beyond which no pixel touches it."""
    kind: int
    origin: wp.vec3
    to_unit: wp.mat33
    colour: wp.vec3
    patches: wp.vec4


@wp.func
def _transform(pose: wp.array(dtype=float)) -> wp.transform:
    return wp.transform(wp.vec3(pose[0], pose[1], pose[2]), wp.normalize(wp.quat(pose[4], pose[5], pose[6], pose[3])))


@wp.kernel
def _aim(
    first: int,
    fixed: Fixed,
    poses: wp.array3d(dtype=float),
    viewer: wp.array(dtype=int),
    mount: wp.array2d(dtype=float),
    paint: wp.array2d(dtype=wp.vec4),
    patches: wp.array2d(dtype=wp.vec4),
    eyes: wp.array(dtype=Eye),
    targets: wp.array2d(dtype=Target),
) -> None:
    view, eye = first + wp.tid(), Eye()
    camera = _transform(poses[view, viewer[view]]) * _transform(mount[view])
    eye.origin = wp.transform_get_translation(camera)
    eye.turn = wp.quat_to_matrix(wp.transform_get_rotation(camera))
    count = int(0)
    for shape in range(fixed.kind.shape[0]):
        body = wp.transform_inverse(camera) * _transform(poses[view, fixed.body[shape]])
        centre, coat = wp.transform_point(body, fixed.position[shape]), paint[view, shape]
        sine = fixed.radius[shape] * coat[3] / wp.length(centre)
        reach = wp.where(sine < 1.0, wp.asin(sine) + 0.6 * fixed.pixel, wp.pi)
        if fixed.body[shape] != viewer[view] and wp.acos(wp.normalize(centre)[0]) < fixed.field + reach:
            target = Target()
            target.towards = wp.normalize(centre)
            target.cone = wp.cos(reach)
            target.kind = fixed.kind[shape]
            to_body = wp.transpose(wp.quat_to_matrix(wp.transform_get_rotation(body)))
            target.to_unit = fixed.to_unit[shape] * to_body / coat[3]
            target.origin = -(target.to_unit * centre)
            target.colour = wp.vec3(coat[0], coat[1], coat[2])
            target.patches = patches[view, shape]
            targets[view, count] = target
            count += 1
    eye.targets = count
    eyes[view] = eye


@wp.func
def _lit(colour: wp.vec3, normal: wp.vec3, light: wp.vec3) -> wp.vec3:
    return colour * (1.0 - wp.length(light) + wp.max(wp.dot(normal, light), 0.0))


@wp.func
def _meets_only_floor(fixed: Fixed, origin: wp.vec3, direction: wp.vec3) -> bool:
    """Whether even the top of a ray's pixel comes down within the boards."""
    fall = -direction[2] - 0.5 * fixed.pixel
    landing = wp.abs(origin * fall + direction * origin[2])
    return landing[0] < fixed.arena[0] * fall and landing[1] < fixed.arena[1] * fall


@wp.func
def _boards(fixed: Fixed, origin: wp.vec3, direction: wp.vec3) -> wp.vec4:
    """Where a ray leaves the arena: the normal's x and y, and the shares of its pixel that floor and boards fill."""
    sx, sy = wp.sign(direction[0]), wp.sign(direction[1])
    tx = (fixed.arena[0] - sx * origin[0]) / wp.max(wp.abs(direction[0]), 1e-6)
    ty = (fixed.arena[1] - sy * origin[1]) / wp.max(wp.abs(direction[1]), 1e-6)
    t = wp.max(wp.min(tx, ty), 1e-3)
    height, lowest = t * fixed.pixel, origin[2] + t * (direction[2] - 0.5 * fixed.pixel)
    floor = wp.clamp(-lowest / height, 0.0, 1.0)
    board = wp.clamp((fixed.board_height - lowest) / height, 0.0, 1.0) - floor
    return wp.where(tx < ty, wp.vec4(-sx, 0.0, floor, board), wp.vec4(0.0, -sy, floor, board))


@wp.func
def _half_round(vector: wp.vec3, turned: float) -> wp.vec3:
    return wp.vec3(turned * vector[0], turned * vector[1], vector[2])


@wp.kernel
def _draw(
    first: int,
    fixed: Fixed,
    atlas: Atlas,
    eyes: wp.array(dtype=Eye),
    targets: wp.array2d(dtype=Target),
    room: wp.array(dtype=int),
    turned: wp.array(dtype=float),
    light: wp.array(dtype=wp.vec3),
    boards: wp.array(dtype=wp.vec3),
    floor: wp.array(dtype=wp.vec4),
    lines: wp.array(dtype=wp.vec4),
    out: wp.array(dtype=wp.vec3),
) -> None:
    thread = first + wp.tid()
    view, pixel = thread // fixed.rays.shape[0], thread % fixed.rays.shape[0]
    eye, ray = eyes[view], fixed.rays[pixel]
    depths, colours = wp.vec4(MISS), wp.matrix(shape=(4, 3), dtype=float)
    for index in range(eye.targets):
        if wp.dot(ray, targets[view, index].towards) >= targets[view, index].cone:
            target = targets[view, index]
            for sub in range(4):
                hit = meet(target.kind, target.origin, target.to_unit * fixed.subrays[pixel, sub])
                if hit[3] < depths[sub]:
                    own, paint = wp.vec3(hit[0], hit[1], hit[2]), wp.vec3(target.colour)
                    if target.patches[3] > 0.0 and on_a_patch(own, target.patches[3]):
                        paint = wp.vec3(target.patches[0], target.patches[1], target.patches[2])
                    depths[sub] = hit[3]
                    colours[sub] = _lit(paint, eye.turn * wp.normalize(own * target.to_unit), light[view])
    colour, clear = wp.vec4(0.25) * colours, 0.0
    for sub in range(4):
        clear += wp.where(depths[sub] == MISS, 0.25, 0.0)
    direction, shares = eye.turn * ray, wp.vec4(0.0, 0.0, 1.0, 0.0)
    if clear > 0.0 and not _meets_only_floor(fixed, eye.origin, direction):  # Most pixels do.
        shares = _boards(fixed, eye.origin, direction)
        colour += clear * shares[3] * _lit(boards[view], wp.vec3(shares[0], shares[1], 0.0), light[view])
        if shares[2] + shares[3] < 0.999:
            origin, onward = _half_round(eye.origin, turned[view]), _half_round(direction, turned[view])
            colour += clear * (1.0 - shares[2] - shares[3]) * room_colour(atlas, room[view], origin, onward)
    if clear * shares[2] > 0.0:
        # The middle of the part of the pixel that the floor fills.
        fall = wp.max(0.5 * (1.0 - shares[2]) * fixed.pixel - direction[2], 1e-4)
        distance, carpet, chalk = eye.origin[2] / fall, floor[view], lines[view]
        point, ground = eye.origin + distance * direction, wp.vec3(carpet[0], carpet[1], carpet[2])
        if carpet[3] == 0.0:
            ground = floor_colour(atlas, room[view], _half_round(point, turned[view]))
        if chalk[3] > 0.0:
            width, depth = distance * fixed.pixel, distance * fixed.pixel * shares[2] / fall
            share = marked(fixed.markings, chalk[3], point, direction, width, depth)
            ground = wp.lerp(ground, wp.vec3(chalk[0], chalk[1], chalk[2]), share)
        colour += clear * shares[2] * ground
    out[thread] = colour


class Renderer:
    def __init__(self, lens: Lens, shapes: Shapes, atlas: Atlas, area: PlayingArea, device: torch.device) -> None:
        """`lens` has the size of the frames."""
        self._lens, self._device, self._atlas = lens, device, atlas

        def array(values: np.ndarray, kind: type) -> wp.array:
            return wp.array(values, dtype=kind, device=str(device))

        self._fixed = fixed = Fixed()
        fixed.kind, fixed.body = array(shapes.kind, int), array(shapes.body, int)
        fixed.position, fixed.to_unit = array(shapes.position, wp.vec3), array(np.linalg.inv(shapes.axes), wp.mat33)
        extents = np.linalg.norm(shapes.axes, axis=1)
        fixed.radius = array(np.where(shapes.kind == SPHERE, extents.max(1), np.linalg.norm(extents, axis=1)), float)
        rays, fine = (lens.resized(n * lens.width, n * lens.height).rays() @ FROM_OPTICAL.T for n in (1, 4))
        subrays = np.stack([fine[row::4, column::4] for row, column in SUBPIXELS], 2)
        fixed.rays, fixed.subrays = array(rays.reshape(-1, 3), wp.vec3), array(subrays.reshape(-1, 4, 3), wp.vec3)
        fixed.pixel = max(np.linalg.norm(np.diff(rays, axis=axis), axis=-1).max() for axis in (0, 1))
        fixed.field, fixed.arena = np.arccos(fine[..., 0].min()), wp.vec2(*np.divide(area.arena.size, 2))
        fixed.markings, fixed.board_height = markings_of(area, str(device)), BOARD_HEIGHT * area.walled
        self._launches: dict[int, tuple[Kernel, Kernel, wp.array, wp.array]] = {}
        """By the number of views, with their scratch space. It is kept, as a captured graph goes on using it."""

    def draw(self, views: Views) -> Tensor:
        """`[view, row, column, 3]`, from 0 to 1."""
        (count, shapes, _), lens, device = views.paint.shape, self._lens, self._device
        out = torch.empty(count * lens.height * lens.width, 3, device=device)
        if count not in self._launches:
            self._launches[count] = (
                Kernel(_aim, count, device, nanoseconds=100 * shapes),
                Kernel(_draw, len(out), device, nanoseconds=150),
                wp.empty(count, dtype=Eye, device=str(device)),
                wp.empty((count, shapes), dtype=Target, device=str(device)),
            )
        aim, draw, eyes, targets = self._launches[count]
        aim(self._fixed, views.poses, views.viewer, views.mount, views.paint, views.patches, eyes, targets)
        looks = views.room, views.turned, views.light, views.boards, views.floor, views.lines
        draw(self._fixed, self._atlas, eyes, targets, *looks, out)
        return out.unflatten(0, (count, lens.height, lens.width))
