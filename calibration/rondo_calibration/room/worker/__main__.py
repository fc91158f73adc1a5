"""Does the job that its one argument describes in JSON, and reports in lines of JSON on standard output."""

import json
import sys
import warnings
from contextlib import redirect_stdout
from typing import Any

import torch

from .checkpoint import Refusal
from .render import render
from .train import train

warnings.simplefilter("ignore", FutureWarning)
torch.set_flush_denormal(True)  # Empty space underflows, and a CPU is slow on what is left of it.
job, reports = json.loads(sys.argv[1]), sys.stdout
work: Any = {"train": train, "render": render}[job.pop("work")]
job["device"] = job["device"] or ("cuda" if torch.cuda.is_available() else "cpu")
try:
    with redirect_stdout(sys.stderr):
        for report in work(**job):
            print(json.dumps(report), file=reports, flush=True)
except Refusal as refusal:
    print(json.dumps({"refusal": str(refusal)}), file=reports, flush=True)
