import json
from argparse import ArgumentParser, Namespace
from typing import Any

from rondo_launch import api
from rondo_launch.commands import options

HELP = "score a policy over many episodes, with randomisation, noise and delay on"
SUMMARY = (
    "Won {win_rate:.1%} of {episodes} episodes (95% interval {win_rate_ci95[0]:.1%} to {win_rate_ci95[1]:.1%}), "
    "lost {loss_rate:.1%}, drew {draw_rate:.1%}.\n"
    "An episode took {mean_seconds:.1f} s on average; teammates touched in {teammate_contact_rate:.1%} of them."
)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser)
    options.add_sides(parser)
    options.add_episodes(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    own = {"policy": args.policy, "opponent": args.opponent, "episodes": args.episodes}
    scores = api.evaluate(args.recipe, **own, **options.of_the_recipe(args))
    print(json.dumps(scores) if args.json else summary(scores))
    return 0


def summary(scores: dict[str, Any]) -> str:
    text = SUMMARY.format_map(scores)
    own = [f"{name} {value:g}" for name, value in scores.items() if f"{{{name}" not in SUMMARY and value is not None]
    return f"{text}\n{', '.join(own)}" if own else text
