"""A camera on each robot of a team: where it is, how late its frames are, and how each episode looks through it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize

from rondo_core.camera import Camera
from rondo_sim.sensors.camera.augmentation import Developer, ImageAugmentation
from rondo_sim.sensors.camera.head import Head
from rondo_sim.sensors.camera.renderer import Renderer, Views
from rondo_sim.sensors.camera.scenery import Scenery, renewed

LUMA = (0.299, 0.587, 0.114)
Worlds = slice | Tensor
"""Some of them, as an index."""


@dataclass(frozen=True)
class Mounting:
    """Each is `[world, robot, ...]`."""

    mount: Tensor
    delay: Tensor
    shutter: Tensor


class CameraRig:
    """Nothing is drawn until `frames` asks."""

    def __init__(self, scenery: Scenery, members: slice, camera: Camera) -> None:
        simulation = scenery.simulation
        self.camera, self.scenery, self.members, self._device = camera, scenery, members, simulation.device
        self._viewers = torch.arange(members.start, members.stop, dtype=torch.int32, device=self._device)
        self.lens = camera.lens.resized(*camera.size)
        self.renderer = Renderer(self.lens, scenery.shapes, scenery.atlas, simulation.scenario.area, self._device)
        self._developer = Developer(scenery.generator)
        self._head = Head(simulation, members, camera.neck, len(scenery.ages)) if camera.neck else None
        new = scenery.history.new_tensor
        self._pitch, self._position, self._grey = (
            new([0, camera.pitch, 0]),
            new(camera.position),
            new(LUMA).expand(3, 3),
        )
        self._mounting, self._film = self._draw()

    def follow(self, fresh: Tensor) -> None:
        """After each control step. The worlds of the mask `fresh` have begun an episode, and get a new look."""
        if self._head:
            self._head.follow(fresh)
        mounting, film = self._draw()
        self._mounting, self._film = renewed(fresh, mounting, self._mounting), renewed(fresh, film, self._film)

    def moment(self, worlds: Worlds) -> tuple[Tensor, Tensor]:
        """When each frame was taken: all poses `[world, robot, body, 7]`, and the camera's on its robot."""
        scenery, mount = self.scenery, self._mounting.mount[worlds]
        steps = self._mounting.delay[worlds] * scenery.simulation.robot.control_rate
        weights = (1 - (steps - scenery.ages[:, None, None]).abs()).clamp(min=0)
        poses = (weights[..., None, None] * scenery.history[:, worlds, None]).sum(0)
        return poses, self._head.carry(mount, weights, worlds) if self._head else mount

    def views(self, worlds: Worlds) -> Views:
        """World by world, one for each robot."""
        (poses, mount), size = self.moment(worlds), len(self._viewers)
        looks = {name: values[worlds].repeat_interleave(size, 0) for name, values in vars(self.scenery.looks).items()}
        del looks["swapped"]
        return Views(poses.flatten(0, 1), self._viewers.repeat(len(poses)), mount.flatten(0, 1), **looks)

    def frames(self, worlds: Worlds, turn_rate: Tensor) -> Tensor:
        """uint8 `[world, robot, row, column, 3]`. `turn_rate` `[world, robot]`, in all worlds, smears them."""
        turn_rate = turn_rate + self._head.pan_rate if self._head else turn_rate
        smear = (turn_rate * self._mounting.shutter * self.lens.fx)[worlds].flatten().square() / 12
        film = {name: values[worlds].flatten(0, 1) for name, values in vars(self._film).items()}
        film["blur"] = film["blur"] + torch.stack([smear, torch.zeros_like(smear)], 1)
        frames = self._developer(self.renderer.draw(self.views(worlds)), ImageAugmentation(**film))
        return frames.unflatten(0, (-1, len(self._viewers)))

    def _draw(self) -> tuple[Mounting, ImageAugmentation]:
        settings, size = self.scenery.settings, len(self._viewers)
        between, within = self.scenery.between, self.scenery.within
        # The errors in the mounting are small enough to add to the pitch as a rotation vector.
        turn = within(settings.mount_angle, size, 3) + self._pitch
        angle, position = turn.norm(dim=-1, keepdim=True), self._position + within(settings.mount_offset, size, 3)
        mount = torch.cat([position, (angle / 2).cos(), normalize(turn, dim=-1) * (angle / 2).sin()], -1)
        saturation = between(*settings.saturation, size, 1, 1)
        dimmest, brightest = map(math.log, settings.exposure)
        gain = between(dimmest, brightest, size, 1, 1).exp() * (1 + within(settings.white_balance, size, 3, 1))
        film = ImageAugmentation(
            blur=between(0, settings.blur, size, 1).square().repeat(1, 1, 2),
            colour=gain * torch.lerp(self._grey, torch.eye(3, device=self._device), saturation),
            tone=within(settings.tone, size),
            noise=between(0, settings.noise, size),
        )
        return Mounting(mount, between(*settings.delay, size), between(0, settings.shutter, size)), film
