"""The backends that run on a GPU, against `mujoco`."""

import torch
from torch import Tensor

from benchmarks.gpu.bench import Bench, Skipped, gap
from rondo_core.errors import RondoError
from rondo_launch.recipes.recipe import Recipe, load_recipe
from rondo_sim.backends import Compute
from rondo_sim.env.environment import Environment
from rondo_sim.world.simulation import Simulation
from rondo_sim.world.state import Layout

WORLDS = 4
SECONDS = 1.0
"""Of play before and after half the worlds are reset. Over much longer, any two runs with contacts part."""


def warp(bench: Bench, recipe: str, *settings: str) -> str:
    return _against_mujoco(bench, bench.warp(), _unpushed(recipe, *settings), metres=0.005)


def planar(bench: Bench, recipe: str) -> str:
    return _against_mujoco(bench, Compute("planar", bench.device), _unpushed(recipe), metres=0.02)


def isaac(bench: Bench, recipe: str) -> str:
    try:
        compute = Compute.choose("isaac", bench.device)
    except RondoError as error:
        raise Skipped(str(error)) from None
    return _against_mujoco(bench, compute, _unpushed(recipe), metres=0.02)


@torch.inference_mode()
def graphs(bench: Bench) -> str:
    """The first reset and the first step are launched kernel by kernel, and all later ones replay a graph."""
    recipe = _unpushed("pursuit")
    layout, simulation = bench.moved(_layout(recipe, WORLDS)), Simulation(recipe, WORLDS, 0, bench.warp())
    commands, everywhere, states = _commands(simulation), torch.ones(WORLDS, dtype=torch.bool, device=bench.device), []
    for _ in range(3):
        simulation.reset(everywhere, layout)
        simulation.step(commands)
        states.append(simulation.backend.qvel.clone())
    assert states[0].abs().max() > 0.1, "nothing moved"
    largest = gap(torch.stack(states[1:]), states[0], 1e-3, "the speeds after replayed and launched steps")
    captured = len(simulation.backend._graphs)
    assert captured == 2 * bench.on_gpu, f"{captured} graphs were captured for a step and a reset"
    return f"{captured} graphs; steps repeat to {largest:.0e}"


@torch.inference_mode()
def _against_mujoco(bench: Bench, compute: Compute, recipe: Recipe, metres: float) -> str:
    layout = _layout(recipe, WORLDS)
    expected = _path(Simulation(recipe, WORLDS, 0, Compute()), layout)
    assert (expected - expected[0]).abs().max() > 4 * metres, "nothing moved"
    largest = gap(_path(Simulation(recipe, WORLDS, 0, compute), bench.moved(layout)), expected, metres, "the positions")

    simulation = Simulation(recipe, bench.worlds, 0, compute)
    everywhere, commands = torch.ones(bench.worlds, dtype=torch.bool, device=bench.device), _commands(simulation)
    simulation.reset(everywhere, bench.moved(_layout(recipe, bench.worlds)))
    simulation.step(commands)
    rate = bench.worlds / bench.seconds(lambda: simulation.step(commands), times=20)
    assert not simulation.diverged().any(), f"some of {bench.worlds:,} worlds diverged"
    return f"within {1e3 * largest:.2g} mm of mujoco; {rate:,.0f} world steps/s"


def _unpushed(recipe: str, *settings: str) -> Recipe:
    """Pushes are drawn on the device, whose random numbers are not the host's."""
    return load_recipe(recipe, [*settings, "randomisation.push_speed=0"])


def _layout(recipe: Recipe, worlds: int) -> Layout:
    return Environment(recipe, worlds, 0, Compute()).starts(worlds)


def _commands(simulation: Simulation) -> Tensor:
    """A random twist for each robot; on legs, a slight crouch."""
    robot, shape = simulation.robot, (simulation.worlds, sum(simulation.scenario.teams))
    if robot.legs:
        stance, crouch = (torch.tensor(robot.legs.pose(name), dtype=torch.float32) for name in ("stance", "crouch"))
        return stance.lerp(crouch, 0.5).repeat(*shape, 1).to(simulation.device)
    shares = torch.rand(*shape, 2, generator=torch.Generator().manual_seed(0)) - 0.5
    return (shares * torch.tensor(robot.drive.top_twist)).to(simulation.device)


def _path(simulation: Simulation, layout: Layout) -> Tensor:
    """`[step, world, body, 3]`, in metres."""
    commands, path = _commands(simulation), []
    for every in (1, 2):
        simulation.reset(torch.arange(WORLDS, device=simulation.device) % every == 0, layout)
        for _ in range(round(SECONDS * simulation.robot.control_rate)):
            simulation.step(commands)
            path.append(simulation.poses()[..., :3].cpu())
    return torch.stack(path)
