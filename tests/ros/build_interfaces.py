"""Builds the vendors' message types for rclpy, with ROS's own generators: python -m tests.ros.build_interfaces FOLDER.

CMake would compile each message on its own, for every language, and take minutes. Here a package is a few files.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np
from rosidl_adapter.cli import TranslateMsgToIDL, TranslateSrvToIDL
from rosidl_generator_c.cli import GenerateC
from rosidl_generator_py.cli import GeneratePython
from rosidl_generator_type_description.cli import HashTypeDescription
from rosidl_typesupport_c.cli import GenerateCTypesupport
from rosidl_typesupport_fastrtps_c.cli import GenerateFastRTPSCTypesupport
from rosidl_typesupport_introspection_c.cli import GenerateIntrospectionCTypesupport

from tests.deploy_ros.vendor_messages import LAYOUTS, members

ROS = Path(sys.prefix)
TYPE_SUPPORTS = ("fastrtps_c", "introspection_c")
IMPORTED = ("service_msgs", "builtin_interfaces")
"""The packages that every service uses."""
IMPORTED_PARTS = ("generator_c", "generator_py", *(f"typesupport_{each}" for each in TYPE_SUPPORTS))


def write_definitions(package: str, folder: Path) -> list[str]:
    files = []
    for name, layout in LAYOUTS[package].items():
        kind, parts = ("msg", [layout]) if isinstance(layout, str) else ("srv", layout)
        texts = ("".join(f"{type_} {field}\n" for field, type_ in members(part).items()) for part in parts)
        (folder / kind).mkdir(parents=True, exist_ok=True)
        (folder / kind / f"{name}.{kind}").write_text("---\n".join(texts))
        files.append(f"{folder}:{kind}/{name}.{kind}")
    return files


def generate_sources(package: str, work: Path) -> Path:
    """Returns their folder, which has the package's name."""
    folder, definitions = work / package, write_definitions(package, work / "definitions" / package)
    imported, files = [ROS / "share" / each for each in IMPORTED], []
    for kind, translator in (("msg", TranslateMsgToIDL), ("srv", TranslateSrvToIDL)):
        own = [each for each in definitions if each.endswith(kind)]
        files += translator(kind).translate(package, own, imported, folder)
    arguments = package, files, imported, folder
    GenerateC("c").generate(*arguments, HashTypeDescription("hash").generate_type_hashes(*arguments))
    for source in list(folder.glob("*/detail/*__type_support.c")):  # Introspection's files have the same names.
        source.rename(source.with_name(f"plain_{source.name}"))
    for generator in (
        GeneratePython("py", typesupport_implementations=["rosidl_typesupport_c"]),
        GenerateCTypesupport("c", typesupport_implementations=[f"rosidl_typesupport_{each}" for each in TYPE_SUPPORTS]),
        GenerateFastRTPSCTypesupport("fastrtps_c"),
        GenerateIntrospectionCTypesupport("introspection_c"),
    ):
        generator.generate(*arguments)
    return folder


def compile_together(sources: list[Path], output: Path) -> Path:
    unit = output.with_suffix(sources[0].suffix)
    unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    folders = [output.parent, ROS / "include", *(ROS / "include").iterdir(), sysconfig.get_path("include")]
    includes = [f"-I{folder}" for folder in (*folders, np.get_include())]
    subprocess.run(["gcc", "-c", "-fPIC", "-w", *includes, unit, "-o", output], check=True)
    return output


def build(package: str, work: Path, destination: Path) -> None:
    folder, installed = generate_sources(package, work), destination / package
    groups = {
        "c": ["*/detail/*__functions.c", "*/detail/*__type_support.c"],
        "cpp": ["*/detail/*__type_support_c.cpp"],
        "dispatch": ["*/*__type_support.cpp"],
        "python": ["*/_*_s.c"],
        "module": ["_*.ep.rosidl_typesupport_c.c"],
    }
    objects = [
        compile_together(sorted(path for each in patterns for path in folder.glob(each)), work / f"{package}_{name}.o")
        for name, patterns in groups.items()
    ]
    # These define the same private names, so they cannot share a file.
    objects += [
        compile_together([each], work / f"{package}_{each.stem}.o") for each in folder.glob("*/*/*__description.c")
    ]
    shutil.copytree(folder, installed, ignore=shutil.ignore_patterns("detail", "*.[ch]", "*.cpp"), dirs_exist_ok=True)
    link = ["g++", "-shared", "-Wl,--no-as-needed,-rpath,$ORIGIN", f"-L{installed}", f"-L{ROS / 'lib'}"]
    needed = [
        "fastcdr",
        "rcutils",
        "rosidl_runtime_c",
        *(f"rosidl_typesupport_{each}" for each in ("c", *TYPE_SUPPORTS)),
    ]
    needed += [f"{each}__rosidl_{part}" for each in IMPORTED for part in IMPORTED_PARTS]
    subprocess.run(
        [*link, *objects, *(f"-l{each}" for each in needed), "-o", installed / f"lib{package}.so"], check=True
    )
    # ROS opens each type support by its name, and finds one that is already loaded. All lead to that one library.
    names = [package]
    for each in TYPE_SUPPORTS:
        names.append(name := f"{package}__rosidl_typesupport_{each}")
        subprocess.run([*link, f"-l{package}", "-o", installed / f"lib{name}.so"], check=True)
    module = installed / f"{package}_s__rosidl_typesupport_c.so"
    subprocess.run([*link, *(f"-l{name}" for name in names), "-o", module], check=True)


if __name__ == "__main__":
    os.environ["AMENT_PREFIX_PATH"] = str(ROS)
    with tempfile.TemporaryDirectory() as scratch:
        for each in LAYOUTS:
            build(each, Path(scratch), Path(sys.argv[1]).resolve())
