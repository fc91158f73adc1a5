import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Tests' tensors are tiny, and idle threads that spin slow everything down on a busy machine.
os.environ["OMP_NUM_THREADS"] = "1"
