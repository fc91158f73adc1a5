import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.__main__ import listed

CHECKOUT = Path(__file__).parents[2]


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "benchmarks", *arguments], cwd=CHECKOUT, capture_output=True, text=True
    )


def test_the_list_has_every_benchmark_that_the_docs_name():
    text = " ".join(" ".join(page.read_text().split()) for page in CHECKOUT.glob("docs/*.md"))
    named = {*re.findall(r"-m benchmarks ([\w-]+)", text), *re.findall(r"make benchmark-([\w-]+)", text)}
    assert len(named) > 25 and named <= {line.split()[0] for line in command().stdout.splitlines()}


def test_an_unknown_name_is_an_error():
    ended = command("speedy")
    assert ended.returncode == 2 and "'speedy'" in ended.stderr


def test_every_one_that_needs_no_ros_imports():
    assert all(import_module(module).main for name, (module, _) in listed().items() if not name.startswith("ros-"))
