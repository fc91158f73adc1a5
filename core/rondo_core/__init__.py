"""What a robot needs: readings, the policy file and its runner, the guard and the match log."""

import os

# ONNX Runtime starts its telemetry on import, so this has to come before any module of ours.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
