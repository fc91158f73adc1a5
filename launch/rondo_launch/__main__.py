import sys

from rondo_launch.cli import main

sys.exit(main())
