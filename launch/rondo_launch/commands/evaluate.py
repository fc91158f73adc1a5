import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from rondo_launch.commands import options

if TYPE_CHECKING:
    from rondo_sim.evaluation import Scores

HELP = "score a policy over many episodes, with randomisation, noise and delay on"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_recipe(parser)
    options.add_sides(parser)
    options.add_episodes(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: Namespace) -> int:
    from rondo_launch.recipe import load_recipe

    recipe = load_recipe(args.recipe, args.set)
    policy, opponent = options.sides(args, recipe)

    from tqdm import tqdm

    from rondo_sim.backends import Compute
    from rondo_sim.evaluation import evaluate

    compute = Compute.choose(args.backend, args.device)
    with tqdm(total=args.episodes, desc="Evaluating", unit="episode", leave=False, disable=None) as bar:
        scores = evaluate(recipe, policy, opponent, args.episodes, args.seed, compute, bar.update)
    print(json.dumps(scores.flat()) if args.json else summary(scores))
    return 0


def summary(scores: "Scores") -> str:
    low, high = scores.win_rate_ci95
    own = ", ".join(f"{name} {value:g}" for name, value in scores.figures.items() if value is not None)
    return (
        f"Won {scores.win_rate:.1%} of {scores.episodes} episodes (95% interval {low:.1%} to {high:.1%}), "
        f"lost {scores.loss_rate:.1%}, drew {scores.draw_rate:.1%}.\n"
        f"An episode took {scores.mean_seconds:.1f} s on average; "
        f"teammates touched in {scores.teammate_contact_rate:.1%} of them."
    ) + (own and f"\n{own}")
