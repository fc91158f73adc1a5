"""`python -m rondo_calibration.labs NAME OUT`: photograph a synthetic lab."""

import argparse
from pathlib import Path

from rondo_calibration.labs import LABS
from rondo_calibration.labs.opengl import load_headless
from rondo_core.errors import RondoError


def main() -> None:
    parser = argparse.ArgumentParser("python -m rondo_calibration.labs", description="Photograph a synthetic lab.")
    parser.add_argument("name", metavar="NAME", help=", ".join(LABS))
    parser.add_argument("out", metavar="OUT", type=Path, help="a new or empty folder for the photos")
    parser.add_argument("--photos", metavar="N", type=int, default=72, help="how many (default: %(default)s)")
    parser.add_argument("--truth", metavar="FILE", type=Path, help="write the true lens and poses here, as JSON")
    parser.add_argument("--capture", metavar="N", type=int, default=0, help="each number takes another walk")
    arguments = parser.parse_args()
    try:
        load_headless()  # MuJoCo chooses its OpenGL backend on import, so this comes first.
        from rondo_calibration.labs.photos import photograph

        photograph(arguments.name, arguments.out, arguments.photos, arguments.truth, arguments.capture)
    except (RondoError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
