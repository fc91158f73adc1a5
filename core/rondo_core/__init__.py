"""What a robot needs: readings, the policy file and its runner, the guard and the match log.

The names in `__all__` are public, and every module is private.
"""

import os

from rondo_core.api import Policy, load_policy, read_log
from rondo_core.errors import RondoError

__all__ = ["Policy", "RondoError", "load_policy", "read_log"]

# ONNX Runtime starts its telemetry on import, which nothing above has done yet.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
