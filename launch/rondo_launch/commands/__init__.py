"""A module named after each command, with `HELP`, `add_arguments(parser)` and `run(args)`, giving the exit code."""
