"""The CPU time of a process's first export, and the size and speed of the file that it writes."""

import argparse
import json
import tempfile
import time
import timeit
from pathlib import Path

from rondo_assets import shipped_policies
from rondo_core.policy_file import PolicyFile
from rondo_launch.recipes.recipe import load_recipe
from rondo_policies.policy.export import CHECK_STEPS, export, largest_difference
from rondo_policies.policy.module import PolicyModule
from rondo_policies.policy.trained import Trained

ROWS, REPEATS = 3, 20


def load(name: str) -> Trained:
    if name in shipped_policies():
        return Trained.load(name)
    recipe = load_recipe(name, [])
    return Trained.untrained(recipe, recipe.training, recipe.side)


def step_milliseconds(policy: PolicyModule, file: PolicyFile, robots: int) -> float:
    """The fastest of several steps."""
    blank = policy.blank_readings(robots, {signal.name: ROWS for signal in policy.signals})
    readings, memory = {name: values.numpy() for name, values in blank.items()}, file.blank_memory(robots)
    return 1e3 * min(timeit.repeat(lambda: file.run(readings, memory), number=1, repeat=REPEATS))


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy",
        default="pursuit",
        help="a shipped policy's name, or a recipe to export untrained (default: pursuit)",
    )
    trained = load(parser.parse_args().policy)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "policy.onnx")
        start = time.process_time()
        export(trained.policy, trained.spec.provenance, path)
        figures = {"export_s": time.process_time() - start, "bytes": path.stat().st_size}
        file = PolicyFile(path)
    start = time.process_time()
    largest_difference(trained.policy.eval(), file, CHECK_STEPS)
    figures["of_which_check_s"] = time.process_time() - start
    for robots in (1, 1000):
        figures[f"step_of_{robots}_ms"] = step_milliseconds(trained.policy, file, robots)
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))
