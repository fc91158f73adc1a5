"""Calls one function of this package, and prints what it returns. It runs in the peers' environments too."""

import json
import os
import sys
from importlib import import_module

if __name__ == "__main__":
    module, function = sys.argv[1].rsplit(".", 1)
    with os.fdopen(os.dup(1), "w") as answer:
        os.dup2(2, 1)  # Peers print their settings and progress, some of them from C.
        json.dump(getattr(import_module(f"{__package__}.{module}"), function)(**json.loads(sys.argv[2])), answer)
