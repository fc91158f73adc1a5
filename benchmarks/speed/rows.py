"""The rows of the table, in its order."""

from pathlib import Path
from typing import Any

from benchmarks.speed.measurement import CHECKOUT, Measurement
from benchmarks.speed.row import Row, Side
from rondo_launch.recipes.recipe import load_recipe
from rondo_sim.backends.isaac import ISAAC_LAB

EQUAL = {"epochs": 3, "hidden": [64, 64]}
"""What Rondo and BenchMARL both train with."""
BEST = "{rate:,.0f} at {worlds:,} worlds"


def rows(jaxrobotarium: Path | None) -> list[Row]:
    return [*_training(), *_learning(), *_whole_steps(), *_scaling(), *_stepping(jaxrobotarium)]


def _peer(function: str, **arguments: Any) -> Measurement:
    environment = CHECKOUT / ".venv-peers"
    measurement = Measurement(function, environment / "bin" / "python", **arguments)
    return measurement.needing(environment / ".synced", "the peers are not installed; run `make setup-peers`")


def _training() -> list[Row]:
    benchmarl = Side(_peer("benchmarl.training", **EQUAL), f"BenchMARL: {BEST}")
    usual = Side(_peer("benchmarl.usual", **EQUAL), f"BenchMARL: {BEST}")
    planar, wheels = (Side(Measurement("rondo.training", planar=each, **EQUAL), BEST) for each in (True, False))
    on_a_plane, on_wheels = "Training planar pursuit, agent samples/s", "Training pursuit on wheels, agent samples/s"
    return [
        Row("train-planar", on_a_plane, planar, benchmarl, at_least=1.5),
        Row("train-planar-usual", on_a_plane, planar, usual),
        Row("train-wheels", on_wheels, wheels, benchmarl, at_least=0.8),
        Row("train-wheels-usual", on_wheels, wheels, usual),
        _backends("train-backends", load_recipe("pursuit").training.worlds, at_least=3),
        _backends("train-backends-large", 8192, at_least=None),
    ]


def _backends(name: str, worlds: int, at_least: float | None) -> Row:
    def side(backend: str) -> Side:
        cell = f"`{backend}`: {{whole:,.0f}} at {{worlds:,}} worlds"
        return Side(Measurement("rondo.shipped", backend=backend, worlds=worlds), cell, "whole")

    return Row(name, "Training `pursuit`, samples/s", side("planar"), side("mujoco"), at_least=at_least)


def _learning() -> list[Row]:
    update, eyes, stock_eyes = Measurement("rsl_rl.update"), Measurement("vision.rondo"), Measurement("vision.rsl_rl")
    ranks = Side(update, "{ranks:,.0f}: {ranks_share:.0%} of {gflops:.0f} GFLOP/s", "ranks")
    alone = Side(update, "{alone:,.0f}: {alone_share:.0%}", "alone")
    stock = Side(update, "rsl-rl: {stock:,.0f}", "stock")

    def vision(name: str, title: str, key: str, epochs: int, at_least: float | None) -> Row:
        peer = f"{key}_{epochs}"
        sides = (
            Side(eyes, f"{{{key}:,.0f}}", key),
            Side(stock_eyes, f"rsl-rl, {epochs} epochs: {{{peer}:,.0f}}", peer),
        )
        return Row(name, title, *sides, at_least=at_least)

    return [
        Row("update", "The PPO update of `pursuit`, samples/s", ranks, stock, at_least=1.5),
        Row("update-alone", "The same in one process", alone, stock),
        vision("vision-update", "The update of `soccer-vision`, frames/s", "update", 5, 3),
        vision("vision", "Its whole training, with rendering, frames/s", "whole", 5, 3),
        vision("vision-short", "Its whole training, with rendering, frames/s", "whole", 2, None),
    ]


def _whole_steps() -> list[Row]:
    def row(name: str, recipe: str, steps: int) -> Row:
        both = Measurement("stepping.beside_bare", recipe=recipe, worlds=1024, steps=steps)
        whole = Side(both, "{whole:,.0f} at {worlds:,} worlds", "whole")
        bare = Side(both, "Bare `mujoco.batch`: {bare:,.0f}", "bare")
        return Row(name, f"A whole step of `{recipe}`, world steps/s", whole, bare, at_least=0.75)

    wheels = row("step-wheels", "pursuit", 60)
    alone = Measurement("stepping.beside_bare", recipe="pursuit", worlds=1024, steps=60, one_core=True)
    cores = Row("step-cores", wheels.title, wheels.rondo, Side(alone, "On one core: {whole:,.0f}", "whole"))
    return [wheels, row("step-op3", "op3-walk", 40), cores]


def _scaling() -> list[Row]:
    many = Measurement("scaling.iteration", worlds=5120, iterations=2)
    few = Measurement("scaling.iteration", worlds=512, iterations=10)

    def row(name: str, title: str, cell: str, key: str) -> Row:
        return Row(name, title, Side(many, cell, key), Side(few, cell, key), at_most=11)

    memory = "{added_mb:,.0f} of {peak_mb:,.0f} at {worlds:,} worlds"
    return [
        row(
            "worlds-time",
            "An iteration of `pursuit` on `planar`, seconds",
            "{seconds:.2f} at {worlds:,} worlds",
            "seconds",
        ),
        row("worlds-memory", "What its worlds add to the peak memory, MB", memory, "added_mb"),
    ]


def _stepping(checkout: Path | None) -> list[Row]:
    planar = Side(Measurement("stepping.pursuit", backend="planar", planar=True, worlds=[4096, 8192, 16_384]), BEST)
    rims = Side(Measurement("stepping.pursuit", backend="planar", planar=False, worlds=[4096, 8192]), BEST)
    wheels = Side(Measurement("stepping.pursuit", backend="mujoco", planar=False, worlds=[1024, 4096]), BEST)
    vmas = Side(_peer("vmas.stepping", worlds=[4096, 16_384, 65_536]), f"VMAS: {BEST}")
    jax = _peer("jaxrobotarium.stepping", checkout=checkout, worlds=[64, 256, 2048])
    jax.needing(checkout, "name your checkout of JaxRobotarium with --jaxrobotarium")
    isaac = Measurement("stepping.isaac", worlds=[256, 1024])
    isaac.needing(ISAAC_LAB.python(), "Isaac Lab is not installed; run `make setup-isaac`")
    on_a_plane, on_wheels = "Stepping planar pursuit, world steps/s", "Stepping pursuit on wheels, world steps/s"
    return [
        Row("vmas-planar", on_a_plane, planar, vmas),
        Row("vmas-wheels", on_wheels, wheels, vmas),
        Row("jaxrobotarium", on_a_plane, planar, Side(jax, f"JaxRobotarium: {BEST}"), at_least=1),
        Row(
            "jaxrobotarium-wheels",
            "Stepping wheels on `planar`, world steps/s",
            rims,
            Side(jax, f"JaxRobotarium: {BEST}"),
        ),
        Row("isaac", on_wheels, wheels, Side(isaac, f"Isaac Lab: {BEST}")),
    ]
