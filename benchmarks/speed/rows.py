"""The rows of the table, in its order."""

from benchmarks.speed.measurement import Measurement
from benchmarks.speed.row import Row, Side


def rows() -> list[Row]:
    return [
        whole_step("step-wheels", "pursuit", worlds=1024, steps=60),
        whole_step("step-op3", "op3-walk", worlds=1024, steps=40),
    ]


def whole_step(name: str, recipe: str, worlds: int, steps: int) -> Row:
    both = Measurement("stepping.beside_bare", recipe=recipe, worlds=worlds, steps=steps)
    return Row(
        name,
        f"A whole step of `{recipe}`, world steps/s",
        Side(both, "{whole:,.0f} at {worlds:,} worlds", "whole"),
        Side(both, "Bare `mujoco.batch`: {bare:,.0f}", "bare"),
        at_least=0.75,
    )
