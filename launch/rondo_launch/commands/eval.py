import json
import signal
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from string import Formatter
from typing import Any

from rondo_core.errors import RondoError
from rondo_launch import api
from rondo_launch.commands import options

HELP = "score a policy over many episodes, with randomisation, noise and delay on"
SUMMARY = (
    "Won {win_rate:.1%} of {episodes} episodes (95% interval {win_rate_ci95[0]:.1%} to {win_rate_ci95[1]:.1%}), "
    "lost {loss_rate:.1%}, drew {draw_rate:.1%}.\n"
    "An episode took {mean_seconds:.1f} s on average; teammates touched in {teammate_contact_rate:.1%} of them."
)
TOLD = {field.partition("[")[0] for _, field, _, _ in Formatter().parse(SUMMARY) if field}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser, backends=True)
    options.add_sides(parser)
    options.add_episodes(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    keywords = {"policy": args.policy, "opponent": args.opponent, "episodes": args.episodes}
    keywords |= options.of_the_recipe(args)
    backends = list(dict.fromkeys(keywords.pop("backend") or [None]))
    if len(backends) == 1:
        scores = api.evaluate(args.recipe, backend=backends[0], **keywords)
        print(json.dumps(scores) if args.json else summary(scores))
        return 0

    from rondo_sim.backends import Compute

    # All are chosen first, so that a missing one is not found out after the others have played.
    device = keywords.pop("device")
    computes = [Compute.choose(backend, None if backend == "mujoco" else device) for backend in backends]
    compared = {}
    for compute in computes:
        if compute.backend != "isaac":
            compared[compute.backend] = api.evaluate(
                args.recipe, backend=compute.backend, device=compute.device, **keywords
            )
            continue
        status, output = _in_isaac_lab(args, compute.device)
        if status:
            return status
        compared[compute.backend] = json.loads(output)
    print(json.dumps(compared) if args.json else side_by_side(compared))
    return 0


def _in_isaac_lab(args: Namespace, device: str) -> tuple[int, str]:
    """The status and the JSON of this command with that backend alone, which moves to Isaac Lab's interpreter."""
    from rondo_sim.common.tether import tethered

    given = {name: getattr(args, name) for name in ("policy", "opponent", "episodes", "seed")} | {"device": device}
    flags = [f"--{name}={value}" for name, value in given.items() if value is not None]
    flags += [f"--set={assignment}" for assignment in args.set]
    command = [sys.executable, "-P", "-m", "rondo_launch", "eval", "--backend=isaac", "--json", *flags]
    with subprocess.Popen([*command, "--", args.recipe], stdout=subprocess.PIPE, text=True) as child, tethered(child):
        output, _ = child.communicate()
    if child.returncode == -signal.SIGKILL:
        raise MemoryError
    if child.returncode < 0:
        raise RondoError(f"Isaac Lab stopped with status {child.returncode}")
    return child.returncode, output


def summary(scores: dict[str, Any]) -> str:
    text = SUMMARY.format_map(scores)
    scores = scores | {"diverged_episodes": scores["diverged_episodes"] or None}
    own = [f"{name} {value:g}" for name, value in scores.items() if name not in TOLD and value is not None]
    return f"{text}\n{', '.join(own)}" if own else text


def side_by_side(compared: dict[str, dict[str, Any]]) -> str:
    """A row for each figure, and a column for each backend."""

    def cell(value: Any) -> str:
        if isinstance(value, list | tuple):
            return " to ".join(map(cell, value))
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    names = list(dict.fromkeys(name for scores in compared.values() for name in scores))
    rows = [["", *compared], *([name, *(cell(each.get(name)) for each in compared.values())] for name in names)]
    width = max(map(len, names))
    return "\n".join(name.ljust(width) + "".join(text.rjust(18) for text in cells) for name, *cells in rows)
