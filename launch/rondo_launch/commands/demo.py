import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rondo_launch.commands import options
from rondo_launch.commands.evaluate import summary
from rondo_launch.commands.play import SECONDS

HELP = "train a pursuit team from scratch, then play, film and report a match"
MINUTES = 2.5
EPISODES = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    parser.add_argument(
        "--minutes",
        type=options.MINUTES,
        default=MINUTES,
        metavar="M",
        help=f"of training (default: {MINUTES:g})",
    )
    options.add_seed(parser)


def run(args: Namespace) -> int:
    from rondo_core.policy_file import PolicyFile
    from rondo_launch import training
    from rondo_launch.recipe import load_recipe
    from rondo_launch.run_folder import RunFolder
    from rondo_replay.match import load_match
    from rondo_replay.report import write_report
    from rondo_replay.video import write_video
    from rondo_sim.backends import Compute
    from rondo_sim.evaluation import evaluate
    from rondo_sim.match import play

    recipe, folder, compute = load_recipe("pursuit"), RunFolder.choose(args.out, "demo"), Compute.choose()
    log, video, report = (folder.path / name for name in ("match.mcap", "match.mp4", "report.html"))
    print(recipe.description, file=sys.stderr)
    training.start(recipe, folder, args.seed, args.minutes, compute)

    policy = PolicyFile(folder.policy)
    print(summary(evaluate(recipe, policy, "scripted", EPISODES, args.seed, compute)), flush=True)
    print("Playing and filming a match.", file=sys.stderr)
    play(recipe, policy, "scripted", SECONDS, args.seed, compute, log)
    match = load_match([log])
    write_video(match, video)
    write_report(match, report)
    print(f"\nPolicy  {folder.policy}\nLog     {log}\nVideo   {video}\nReport  {report}")
    return 0
