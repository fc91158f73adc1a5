"""nerfstudio's own Python environment, made on first use, and the jobs that run in it."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from rondo_calibration.room.progress import progress_bar
from rondo_core.errors import RondoError
from rondo_sim.common.pinned import PinnedEnvironment
from rondo_sim.common.tether import tethered

NERFSTUDIO = PinnedEnvironment("nerfstudio", "nerfstudio 1.1.5", "3.11", Path(__file__).parent / "worker")


def run_job(title: str, work: str, device: str | None, **job: Any) -> dict[str, Any]:
    """Run `worker.WORK(**job)` under a progress bar, and return its last report."""
    job |= {"work": work, "device": device}
    command = [*NERFSTUDIO.command(NERFSTUDIO.install()), json.dumps(job, default=str)]
    report: dict[str, Any] = {}
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as worker,
        tethered(worker),
        progress_bar(title, total=1.0) as bar,
    ):
        try:
            # A native library, or a script that wraps the interpreter, may print there too.
            for report in (json.loads(line) for line in worker.stdout or () if line.startswith('{"')):
                if "refusal" in report:
                    raise RondoError(report["refusal"])
                if "psnr" in report:
                    bar.set_postfix_str(f"step {report['steps']}, {report['psnr']:.1f} dB", refresh=False)
                bar.update(report["progress"] - bar.n)
            status = worker.wait()
        finally:
            worker.kill()
        if status:
            log.seek(0)
            raise RondoError(f"nerfstudio stopped with status {status}:\n{''.join(log.readlines()[-12:]).rstrip()}")
    return report


if __name__ == "__main__":
    print(NERFSTUDIO.install())
