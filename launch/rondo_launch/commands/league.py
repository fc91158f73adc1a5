import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rondo_core.errors import RondoError
from rondo_launch import outputs
from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_launch.recipes.recipe import Recipe
    from rondo_sim.players.lineup import Side

HELP = "play a round robin, and give a table, pay-offs and ratings"
MOST_PLAYERS = 200
SHADES = ((-0.5, 41), (-0.1, 31), (0.1, 0), (0.5, 34), (2, 44))
"""Pay-offs below each bound get this terminal colour."""


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser)
    parser.add_argument("players", nargs="+", metavar="P", help=f"{options.PLAYERS}; or a run's pool folder")
    options.add_episodes(parser, "for each pair")
    parser.add_argument("--heatmap", type=Path, metavar="FILE", help="draw the pay-offs as .png, .svg or .pdf")
    exploit = "also train a fresh best response to the first player for this many minutes, and report how it does"
    options.add_minutes(parser, exploit, "--exploit")
    parser.add_argument("--out", type=Path, metavar="DIR", help="for that run (default: a new folder in runs/)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    outputs.check_outputs([(args.heatmap, outputs.CHART)], [args.recipe, *args.players])
    if args.out and not args.exploit:
        raise RondoError("--out is the folder for the run that --exploit trains; add --exploit, or leave it out")

    from tqdm import tqdm

    from rondo_launch.recipes.recipe import load_recipe
    from rondo_launch.runs.folder import RunFolder
    from rondo_policies.league.round_robin import RoundRobin
    from rondo_sim.backends import Compute

    recipe, compute = load_recipe(args.recipe, args.set), Compute.choose(args.backend, args.device)
    entrants = _entrants(args.players, recipe)
    league = RoundRobin(recipe, entrants)
    exploited = {}
    if args.exploit:
        from rondo_launch.runs.exploitability import exploitability

        name, folder = next(iter(entrants)), RunFolder.choose(args.out, f"{Path(args.recipe).stem}-exploiter")
        found = exploitability(recipe, entrants[name], folder, args.exploit, args.episodes, args.seed, compute)
        exploited = {"exploitability": {"player": name, **found}}
    with tqdm(
        total=args.episodes * len(league.pairs), desc="Playing", unit="episode", leave=False, disable=None
    ) as bar:
        standings = league.play(args.episodes, args.seed, compute, bar.update)
    report = standings.as_json() | exploited
    print(json.dumps(report) if args.json else summary(report, colour=sys.stdout.isatty()), flush=True)
    if args.heatmap:
        from rondo_policies.league.heat_map import write_heat_map

        write_heat_map(standings, args.heatmap)
    return 0


def summary(report: dict[str, Any], colour: bool) -> str:
    width = max(len("Player"), *(len(line["player"]) for line in report["table"]))
    lines = [f"    {'Player':<{width}}     Won   Drawn    Lost  Rating  95% interval"]
    number = {line["player"]: rank for rank, line in enumerate(report["table"], 1)}
    for line in report["table"]:
        counts = "".join(f"{line[key]:>8}" for key in ("wins", "draws", "losses"))
        low, high = line["ci95"]
        rating = f"{line['elo']:>+8.0f}  {low:+.0f} to {high:+.0f}"
        lines.append(f"{number[line['player']]:>3} {line['player']:<{width}}{counts}{rating}")

    lines += ["", "Each row's win rate less its loss rate:"]
    lines.append(" " * (width + 4) + "".join(f"{number[name]:>7}" for name in report["columns"]))
    for name, payoffs in zip(report["rows"], report["payoff"], strict=True):
        lines.append(f"{number[name]:>3} {name:<{width}}" + "".join(_cell(value, colour) for value in payoffs))
    if found := report.get("exploitability"):
        lines.append(
            f"\nExploitability of {found['player']}: {found['value']:+.2f}. After {found['samples']:,} samples a best "
            f"response won {found['win_rate']:.1%} and lost {found['loss_rate']:.1%}; it is in {found['run']}."
        )
    return "\n".join(lines)


def _cell(payoff: float | None, colour: bool) -> str:
    if payoff is None:
        return f"{'.':>7}"
    shade = next(code for bound, code in SHADES if payoff < bound)
    return f"  \033[{shade}m{payoff:+.2f}\033[0m" if colour else f"  {payoff:+.2f}"


def _entrants(players: list[str], recipe: "Recipe") -> dict[str, "Side"]:
    """By the names given. A pool's damaged snapshot is skipped, but a file that was named itself must open."""
    from rondo_launch.matches.sides import side, warn_of_other_looks
    from rondo_launch.runs.folder import RunFolder

    names: list[tuple[str, bool]] = []
    for player in players:
        folder = Path(player)
        pool = [] if RunFolder(folder).is_used else sorted(folder.glob("[!.]*.pt"))
        names += [(str(path), True) for path in pool] or [(player, False)]
    if len(names) > MOST_PLAYERS:
        raise RondoError(f"{len(names)} players are too many for a round robin; name at most {MOST_PLAYERS}")
    entrants: dict[str, Side] = {}
    for name, pooled in names:
        try:
            entrant, label, copy = side(name, recipe, recipe.side), name, 1
        except RondoError as error:
            if not pooled:
                raise
            print(f"Skipping a player: {error}", file=sys.stderr)
            continue
        warn_of_other_looks(entrant, recipe)
        while label in entrants:
            copy += 1
            label = f"{name} ({copy})"
        entrants[label] = entrant
    if not entrants:
        raise RondoError("none of the players can be opened")
    return entrants
