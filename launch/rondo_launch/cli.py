"""The `rondo` command. Each command imports what is heavy only when it runs, so that `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from importlib.metadata import version

from rondo_core.errors import RondoError
from rondo_launch.out_of_memory import explained
from rondo_launch.runs.stopping import Terminated, unwinding_on_sigterm

NAMES = "demo list doctor robot check train sweep export eval play league replay what-if probe upgrade calibrate room"
COMMANDS = {name: import_module(f"rondo_launch.commands.{name.replace('-', '_')}") for name in NAMES.split()}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "rondo", description="Takes a team of robots from simulation to the floor.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=version("rondo-robotics"))
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        command.add_arguments(
            commands.add_parser(name, help=command.HELP, description=command.HELP, allow_abbrev=False)
        )
    args = parser.parse_args(argv)
    # torch's idle threads spin for long by default, which makes it ten times slower when anything else is running.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    try:
        if argv is None and _is_for_isaac_lab(args):  # With `argv`, the process is a caller's, and not ours to replace.
            from rondo_sim.backends.isaac.interpreter import hand_over

            hand_over(["-m", "rondo_launch", *sys.argv[1:]])
        # A rank that waits for the others runs no handler, and training removes its own drafts.
        with nullcontext() if args.command == "train" else unwinding_on_sigterm():
            return explained(args.command, lambda: COMMANDS[args.command].run(args))
    except (RondoError, OSError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        print(f"rondo {args.command}: {message}", file=sys.stderr)
        return 2
    except Terminated:
        return 143
    except KeyboardInterrupt:
        return 130


def _is_for_isaac_lab(args: argparse.Namespace) -> bool:
    """A sweep, and an evaluation on several backends, start a command of its own for each such job."""
    if args.command == "eval":
        return set(args.backend or ()) == {"isaac"}
    return args.command in ("train", "play", "league") and args.backend == "isaac"
