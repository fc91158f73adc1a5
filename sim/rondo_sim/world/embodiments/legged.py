"""Robots on legs: how they begin an episode, how they hold themselves, and what that costs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from array_api_compat import array_namespace
from torch import Tensor

from rondo_core.rules import BLUE
from rondo_core.standing import fallen, standing
from rondo_sim.backends import Backend
from rondo_sim.common import quaternions
from rondo_sim.common.arrays import native, overwrite, tensor, unit, write_known
from rondo_sim.config.world import WorldConfig
from rondo_sim.robots.plant import Fields
from rondo_sim.world.embodiments.crouches import crouches
from rondo_sim.world.embodiments.embodiment import Draws
from rondo_sim.world.embodiments.falls import KINDS, falls
from rondo_sim.world.embodiments.feet import Feet
from rondo_sim.world.embodiments.free import FreeBodies
from rondo_sim.world.embodiments.harness import Harness
from rondo_sim.world.embodiments.legged_costs import LeggedCosts
from rondo_sim.world.ground import Ground
from rondo_sim.world.randomisation import draw_plants
from rondo_sim.world.scene import SceneModel, alone
from rondo_sim.world.state import Layout, LeggedState, Moment, State


@dataclass(frozen=True)
class Holding:
    targets: Tensor
    """`[world, actuator, sample]`: what fills the servos' delay lines."""
    began: Tensor
    """As `Legged.began`."""


class Legged(FreeBodies):
    """A command is a target for each joint's servo."""

    own_sensor = "proprioception"
    stays_level = False

    @classmethod
    def check(cls, config: WorldConfig) -> None:
        if config.opponent_speed != 1:
            name = config.kit(BLUE)[0].name
            raise ValueError(f"opponent_speed changes the speed of wheels, and {name} has none; leave it out")

    @classmethod
    def randomise(cls, scene: SceneModel, config: WorldConfig, fields: Fields, rng: np.random.Generator) -> Draws:
        settings, shape = config.randomisation, (len(fields["body_mass"]), len(scene.names))
        trunks = [scene.body_robot.tolist().index(robot) for robot in range(shape[1])]
        payloads = rng.uniform(0, settings.payload, shape)
        growth = 1 + payloads / fields["body_mass"][:, trunks]
        fields["body_mass"][:, trunks] *= growth
        fields["body_inertia"][:, trunks] *= growth[..., None]
        zeros = rng.uniform(-1, 1, (*shape, scene.joint_dofs.shape[1])) * settings.joint_offset
        draw_plants(scene, config, fields, rng)
        return {"payloads": payloads[..., None], "zeros": zeros}

    def __init__(
        self, scene: SceneModel, config: WorldConfig, backend: Backend, drawn: Draws, generator: torch.Generator
    ) -> None:
        super().__init__(scene, config, backend, drawn, generator)
        model, robots, legs = scene.model, len(scene.names), scene.robots[0].legs
        assert legs is not None
        self.legs, self._cost_weights = legs, config.poise
        self._alone = alone(scene.robots[0])
        self.feet = Feet(self._alone, legs, len(backend.qpos) * robots, generator.device)
        self.ground = Ground(config.terrain, generator.device) if config.terrain else None
        self._costs: LeggedCosts | None = None
        self.payloads = self._heights.new_tensor(drawn["payloads"])
        """`[world, robot, 1]`: what the trunk carries, in kg."""
        self.zeros = self._heights.new_tensor(drawn["zeros"])
        """`[world, robot, joint]`: the true angles that the joints take for 0."""
        self._width = model.nq - 7 * len(scene.objects)
        self._qpos = backend.qpos[:, : self._width].unflatten(1, (robots, -1))
        self._qvel = backend.qvel[:, : model.nv - 6 * len(scene.objects)].unflatten(1, (robots, -1))
        self._angles = torch.tensor(scene.joint_dofs[0], device=generator.device) + 1
        self._stance = self._qpos.new_tensor([legs.height + 0.002, 1, 0, 0, 0, *legs.pose("stance")])
        # MuJoCo keeps each delayed control as two counters, the samples' times, and then their values.
        samples = int(model.actuator_history[0, 0])
        lines = backend.history[:, : model.nu * (2 + 2 * samples)].unflatten(1, (model.nu, -1))
        self._delayed = lines[..., -samples:]
        self.began = torch.full(self._qpos.shape[:2], -1, device=generator.device)
        """`[world, robot]`: an index of `KINDS`, or -1 for on its feet."""
        self._harness: Harness | None = None

    def harness(self) -> Harness:
        self._harness = Harness(
            self.legs, self._qpos, self._qvel, -float(self.scene.model.opt.gravity[2]), self.generator
        )
        return self._harness

    def apply(self, commands: Tensor, working: Tensor | None, substeps: int) -> None:
        if self._harness:
            self._harness.pull(substeps * self.scene.robots[0].timestep)
        self._hold(native(commands) + native(self.zeros), substeps)

    def place(self, qpos: Tensor, qvel: Tensor, layout: Layout) -> Holding:
        """Each robot stands, or lies or crouches in a pose that is drawn."""
        super().place(qpos, qvel, layout)
        pose, began = self._stance.expand(*self.began.shape, -1), torch.full_like(self.began, -1)
        if self.fallen_share:
            lying, which = torch.rand((2, *began.shape), generator=self.generator, device=self.generator.device)
            lying, which = lying < self.fallen_share, (which * len(self._falls)).long().clamp(max=len(self._falls) - 1)
            pose = torch.where(lying[..., None], self._falls[which], pose)
            began = torch.where(lying, which * len(KINDS) // len(self._falls), began)
        if self.crouched_share:
            crouched, which = torch.rand((2, *began.shape), generator=self.generator, device=self.generator.device)
            crouched, which = crouched < self.crouched_share, (which * len(self._crouches)).long() % len(self._crouches)
            pose, began = (
                torch.where(crouched[..., None], self._crouches[which], pose),
                torch.where(crouched, -1, began),
            )
        height, tilt, angles = pose.tensor_split([1, 5], -1)
        qpos = qpos[:, : self._width].view_as(self._qpos)
        qpos[..., 2:7] = torch.cat([height, quaternions.product(qpos[..., 3:7], tilt)], -1)
        qpos[..., self._angles] = angles
        targets = angles.new_zeros(self._delayed.shape[:2])
        targets[:, self._actuators] = angles
        return Holding(targets[..., None].expand_as(self._delayed), began)

    def reset(self, robots: Tensor, placed: Holding) -> None:
        """Their servos are to keep those poses. All robots of a world are put in place together."""
        overwrite(self._delayed, robots[:, 0], placed.targets)
        self.began = torch.where(robots, placed.began, self.began)

    def resume(self, moment: Moment, floor: np.ndarray) -> None:
        """Their servos go on holding the last commands."""
        super().resume(moment, floor)
        write_known(self._qpos[0], (..., self._angles), moment.angles)
        write_known(self._qvel[0], (..., self._angles - 1), moment.joint_speeds)
        targets = self.angles()[0]
        write_known(targets, ..., moment.commands + self.zeros[0].cpu().numpy())
        self._delayed[0, self._actuators] = targets[..., None].to(self._delayed.dtype)

    def read(self, obstacles: Tensor) -> State:
        return replace(super().read(obstacles), posture=self._posture())

    def at_rest(self, state: State) -> Tensor:
        assert state.posture is not None
        return state.posture.angles - self.zeros

    def costs(self, state: State, commands: Tensor, fresh: Tensor) -> dict[str, Tensor]:
        assert state.posture is not None
        period = 1 / self.scene.robots[0].control_rate
        self._costs = self._costs or LeggedCosts(self.legs, self._cost_weights, period, commands)
        return self._costs.terms(state.posture, commands, fresh)

    def turn_rates(self, state: State) -> Tensor:
        assert state.posture is not None
        return state.posture.spin[..., 2]

    def angles(self) -> Tensor:
        return self._qpos[..., self._angles].float()

    def _posture(self) -> LeggedState:
        legs, qpos, qvel = (
            self.legs,
            *(native(each.to(torch.float32, copy=True)) for each in (self._qpos, self._qvel)),
        )
        height, w, x, y, z = (qpos[..., column] for column in range(2, 7))
        xp, feet = array_namespace(qpos), native(self.feet.locate(tensor(qpos)))
        if self.ground:
            height = height - native(self.ground.height(tensor(qpos[..., :2])))
            feet[..., 2] -= native(self.ground.height(tensor(feet[..., :2])))
        heading = unit(1 - 2 * (y * y + z * z) - 2j * (x * y + w * z))
        offset = (feet[..., 0] - qpos[..., :1] + 1j * (feet[..., 1] - qpos[..., 1:2])) * heading[..., None]
        feet[..., 0], feet[..., 1] = offset.real, offset.imag
        upright = 1 - 2 * (x * x + y * y)
        arrays = {
            "angles": qpos[..., native(self._angles)],
            "speeds": qvel[..., native(self._angles) - 1],
            "feet": feet,
            "height": height,
            "orientation": qpos[..., 3:7],
            "velocity": qvel[..., :3],
            "spin": qvel[..., 3:6],
            "up": xp.stack([2 * (x * z - w * y), 2 * (y * z + w * x), upright], axis=-1),
            "stature": ((height + legs.shoulders * upright) / (legs.height + legs.shoulders)).clip(0, 1),
            "standing": standing(upright, height / legs.height),
            "fallen": fallen(upright, height / legs.height),
        }
        return LeggedState(**{name: tensor(values) for name, values in arrays.items()})

    @cached_property
    def _falls(self) -> Tensor:
        rng = np.random.default_rng(self.generator.initial_seed())
        return self._qpos.new_tensor(falls(self._alone, self.legs, rng)).flatten(0, 1)

    @cached_property
    def _crouches(self) -> Tensor:
        rng = np.random.default_rng(self.generator.initial_seed())
        return self._qpos.new_tensor(crouches(self._alone, self.legs, rng, self.arched_share))
