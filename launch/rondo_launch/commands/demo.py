import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from rondo_launch import api, outputs
from rondo_launch.commands import options
from rondo_launch.commands.eval import summary
from rondo_launch.commands.play import SECONDS

HELP = "train a pursuit team from scratch, then play, film and report a match"
RECIPE = "pursuit"
BACKEND = "planar"
ONE_ARENA = ("training.phases=[]",)
"""A fast computer would reach the wider arenas, with too little time to learn them."""
MINUTES = 1.0
EPISODES = 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: a new folder in runs/")
    options.add_minutes(parser, f"of training (default: {MINUTES:g})", default=MINUTES)
    options.add_seed(parser)


def run(args: Namespace) -> int:
    from rondo_launch.recipes.recipe import load_recipe
    from rondo_launch.runs.folder import RunFolder
    from rondo_replay.match.match import load_match
    from rondo_replay.report.report import write_report
    from rondo_replay.video.video import write_video

    folder = RunFolder.choose(args.out, "demo")
    log, video, report = (folder.path / name for name in ("match.mcap", "match.mp4", "report.html"))
    folder.require_free()
    outputs.check_outputs([(log, outputs.LOG), (video, outputs.VIDEO), (report, outputs.REPORT)])
    print(load_recipe(RECIPE).description, file=sys.stderr)
    with suppress(api.Stopped):  # It goes on with what has been learned.
        api.train(
            RECIPE,
            settings=ONE_ARENA,
            out=folder.path,
            minutes=args.minutes,
            seed=args.seed,
            backend=BACKEND,
            device="cpu",
        )

    # From here on it plays on MuJoCo's wheels.
    print(summary(api.evaluate(RECIPE, policy=folder.policy, episodes=EPISODES, seed=args.seed)), flush=True)
    print("Playing and filming a match.", file=sys.stderr)
    api.play(RECIPE, out=log, policy=folder.policy, seconds=SECONDS, seed=args.seed)
    match = load_match([log])
    write_video(match, video, "overhead")  # In 3-D, it would take as long as the training.
    write_report(match, report)
    print(f"\nPolicy  {folder.policy}\nLog     {log}\nVideo   {video}\nReport  {report}")
    return 0
