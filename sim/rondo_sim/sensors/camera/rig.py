"""A camera on each robot of a team: where it is, how late its frames are, and how each episode looks through it."""

import math
from dataclasses import replace
from typing import TypeVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rondo_core.errors import RondoError
from rondo_sim.sensors.camera.augmentation import ImageAugmentation, develop
from rondo_sim.sensors.camera.head import Head
from rondo_sim.sensors.camera.renderer import Renderer, Views
from rondo_sim.sensors.camera.room import Room
from rondo_sim.sensors.camera.shapes import visible_shapes
from rondo_sim.world.simulation import Simulation

LUMA = (0.299, 0.587, 0.114)
Look = TypeVar("Look", Views, ImageAugmentation)


class CameraRig:
    """Rows are the team's robots, world by world. Nothing is drawn until `frames` asks."""

    def __init__(self, simulation: Simulation, members: slice, seed: int) -> None:
        scenario, self._device = simulation.scenario, simulation.device
        assert scenario.camera is not None
        self._simulation, self._settings = simulation, scenario.camera
        self.camera = scenario.camera.on(simulation.robot)
        self._generator = torch.Generator(self._device).manual_seed(seed)
        self._viewers = torch.arange(members.start, members.stop, dtype=torch.int32, device=self._device)
        self._period = 1 / simulation.robot.control_rate
        self.lens = self.camera.lens.resized(*self.camera.size)
        scene, stance = simulation.scene, simulation.robot.drive.stance
        shapes = visible_shapes(scene.model, {f"{name}/{key}": stance[key] for name in scene.names for key in stance})
        rooms = [_room(name, scenario.camera.enlarge, scenario.arena.size) for name in scenario.camera.rooms]
        self.renderer = Renderer(self.lens, shapes, rooms, scenario.arena.size, self._device)
        self._colours = torch.tensor(shapes.colour, dtype=torch.float32, device=self._device)
        self._sizes = simulation.geom_scales[:, shapes.geom, None].repeat_interleave(len(self._viewers), 0)
        self._ages = torch.arange(math.ceil(scenario.camera.delay[1] / self._period) + 1, device=self._device)[:, None]
        self._history = simulation.poses().expand(len(self._ages), -1, -1, -1)
        self._head = Head(simulation, members, self.camera.neck, len(self._ages)) if self.camera.neck else None
        new = self._colours.new_tensor
        self._pitch, self._position = new([0, self.camera.pitch, 0]), new(self.camera.position)
        self._overhead, self._grey = new([0, 0, 1]), new(LUMA).expand(3, 3)
        self._views, self._film, self._timing = self._draw()

    def follow(self, fresh: Tensor) -> None:
        """After each control step. The worlds of the mask `fresh` have begun an episode, and get a new look."""
        now = self._simulation.poses()
        self._history = torch.cat([now[None], torch.where(fresh[:, None, None], now, self._history[:-1])])
        if self._head:
            self._head.follow(fresh)
        (views, film, timing), rows = self._draw(), fresh.repeat_interleave(len(self._viewers))
        self._views, self._film = _where(rows, views, self._views), _where(rows, film, self._film)
        self._timing = torch.where(rows[:, None], timing, self._timing)

    def frames(self, worlds: int, turn_rate: Tensor) -> Tensor:
        """uint8 `[world, robot, row, column, 3]` for the first `worlds`. `turn_rate` `[world, robot]` smears them."""
        size = len(self._viewers)
        views, film = _first(worlds * size, self._views), _first(worlds * size, self._film)
        delay, shutter = self._timing[: worlds * size].unbind(1)
        weights = (1 - (delay / self._period - self._ages).abs()).clamp(min=0).unflatten(1, (worlds, size))
        poses = torch.einsum("twr,twbp->wrbp", weights, self._history[:, :worlds]).flatten(0, 1).contiguous()
        turn_rate = turn_rate[:worlds]
        if self._head:
            views = replace(views, mount=self._head.carry(views.mount, weights))
            turn_rate = turn_rate + self._head.pan_rate[:worlds]
        smear = (turn_rate.flatten() * shutter * self.lens.fx).square() / 12
        blur = film.blur + torch.stack([smear, torch.zeros_like(smear)], 1)
        light = self.renderer.draw(replace(views, poses=poses))
        return develop(light, replace(film, blur=blur), self._generator).unflatten(0, (worlds, size))

    def _draw(self) -> tuple[Views, ImageAugmentation, Tensor]:
        """A look for every row, and its delay and shutter time."""
        settings, worlds, size = self._settings, self._simulation.worlds, len(self._viewers)
        rows = worlds * size

        def between(low: float, high: float, *shape: int) -> Tensor:
            return low + (high - low) * torch.rand(rows, *shape, generator=self._generator, device=self._device)

        def within(most: float, *shape: int) -> Tensor:
            return between(-most, most, *shape)

        # The errors in the mounting are small enough to add to the pitch as a rotation vector.
        turn = within(settings.mount_angle, 3) + self._pitch
        angle = turn.norm(dim=1, keepdim=True)
        position = self._position + within(settings.mount_offset, 3)
        paint = self._colours + within(settings.paint, 1, 3) / 2 + within(settings.paint, *self._colours.shape) / 2
        room = between(0, len(settings.rooms))[::size].int().clamp(max=len(settings.rooms) - 1)
        views = Views(
            poses=position[:, :0],
            viewer=self._viewers.repeat(worlds),
            mount=torch.cat([position, (angle / 2).cos(), normalize(turn) * (angle / 2).sin()], 1),
            room=room.repeat_interleave(size),
            light=normalize(within(1, 3) + self._overhead) * between(0.1, 0.6, 1),
            boards=(between(*settings.boards, 1) + within(settings.paint / 2, 3)).clamp(0, 1),
            paint=torch.cat([paint.clamp(0, 1), self._sizes], -1),
        )
        saturation = between(*settings.saturation, 1, 1)
        dimmest, brightest = map(math.log, settings.exposure)
        gain = between(dimmest, brightest, 1, 1).exp() * (1 + within(settings.white_balance, 3, 1))
        film = ImageAugmentation(
            blur=between(0, settings.blur, 1).square().repeat(1, 2),
            colour=gain * torch.lerp(self._grey, torch.eye(3, device=self._device), saturation),
            tone=within(settings.tone),
            noise=between(0, settings.noise),
        )
        return views, film, torch.stack([between(*settings.delay), between(0, settings.shutter)], 1)


def _room(name: str, enlarge: float, arena: tuple[float, float]) -> Room:
    room = Room.plain() if name == "plain" else Room.load(name).enlarged(enlarge)
    length, width = (round(2 * half, 3) for half in room.info.clear[:2])
    if arena[0] > length or arena[1] > width:
        raise RondoError(
            f"camera.rooms: {name} has {length:g} × {width:g} m of clear floor, and arena.size is "
            f"{arena[0]:g} × {arena[1]:g} m; use a smaller arena, a larger room, a larger camera.enlarge, or `plain`"
        )
    return room


def _where(rows: Tensor, new: Look, old: Look) -> Look:
    pairs = zip(vars(new).values(), vars(old).values(), strict=True)
    return type(new)(*(torch.where(rows.view(-1, *[1] * (a.ndim - 1)), a, b) for a, b in pairs))


def _first(rows: int, look: Look) -> Look:
    return type(look)(*(values[:rows] for values in vars(look).values()))
