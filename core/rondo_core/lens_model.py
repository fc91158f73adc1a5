"""Which lens model a calibration file means. Tools name it under different keys, in different words, or not at all."""

import re
import reprlib

from rondo_core.errors import RondoError
from rondo_core.yaml_file import YamlFile

PLUMB_BOB, RATIONAL, EQUIDISTANT = "plumb_bob", "rational_polynomial", "equidistant"
COEFFICIENTS = {PLUMB_BOB: 5, RATIONAL: 8, EQUIDISTANT: 4}
ANY = frozenset(COEFFICIENTS)

MODEL_KEY = re.compile("(camera|cam|lens|distortion|dist|projection)?(model|type|modeltype|modelname)")
FISHEYE_KEY = re.compile("(is|use)?fisheye(model)?")
"""Of a flag. Keys and names are compared in lower case, without punctuation."""
MEANINGS = {
    **dict.fromkeys(("plumbbob", "radtan", "radialtangential", "brownconrady"), frozenset({PLUMB_BOB})),
    **dict.fromkeys(("rationalpolynomial", "rational"), frozenset({RATIONAL})),
    **dict.fromkeys(("equidistant", "equi", "fisheye", "opencvfisheye", "kannalabrandt"), frozenset({EQUIDISTANT})),
    "pinhole": ANY,  # Kalibr calls a fisheye a pinhole with equidistant distortion.
}
UNSUPPORTED = re.compile(
    "omni.*|mei|cmei|e?ucm|.*unified.*|ds|doublesphere|fov|atan|scaramuzza|ocam.*|ftheta|equirect.*|.*fisheye.*|.*prism.*"
)
"""Projections whose parameters may look like those of a model above."""


def lens_model(file: YamlFile, coefficients: int) -> str:
    """The one of `COEFFICIENTS` that all of the file agrees on. The count decides only where nothing else fits."""
    possible, said, unknown = ANY, "", []
    for key, value in file.values.items():
        if (meaning := _meaning(file, str(key), value)) is None:
            unknown.append(key)
        elif not possible & meaning:
            raise file.error((str(key),), f"{reprlib.repr(value)} contradicts {said}; keep the one that is right")
        elif possible & meaning != possible:
            possible, said = possible & meaning, f"'{key}: {value}'"
    if len(possible) == 1:  # Beside a model's name, an unknown word is the camera's make, or the like.
        return next(iter(possible))
    if unknown:
        raise _unsupported(file, str(unknown[0]), file.values[unknown[0]])
    if EQUIDISTANT in possible and coefficients == COEFFICIENTS[EQUIDISTANT]:
        raise RondoError(
            f"{file} names no lens model, and its four coefficients fit two; add 'distortion_model: {EQUIDISTANT}' "
            f"for a fisheye's k1 to k4, or 'distortion_model: {PLUMB_BOB}' for k1, k2, p1 and p2"
        )
    return PLUMB_BOB if coefficients <= COEFFICIENTS[PLUMB_BOB] else RATIONAL


def _meaning(file: YamlFile, key: str, value: object) -> frozenset[str] | None:
    """The models that one entry allows, or None if it might name one that is not known."""
    word, name = _plain(key), _plain(value)
    if word == "xi" and value:
        raise file.error((key,), "belongs to an omnidirectional model; run `rondo calibrate camera --model fisheye`")
    if FISHEYE_KEY.fullmatch(word) and value is not None:
        return ANY - {EQUIDISTANT} if name in ("0", "false", "no", "off") else frozenset({EQUIDISTANT})
    if not MODEL_KEY.fullmatch(word) or value in (None, ""):
        return ANY
    if name not in MEANINGS and (word.startswith("dist") or UNSUPPORTED.fullmatch(name)):
        raise _unsupported(file, key, value)
    return MEANINGS.get(name)


def _unsupported(file: YamlFile, key: str, value: object) -> RondoError:
    return file.error(
        (key,),
        f"{reprlib.repr(value)} is no lens model that Rondo reads; set distortion_model to {PLUMB_BOB}, {RATIONAL} or "
        f"{EQUIDISTANT} if it is one of them, or else run `rondo calibrate camera`",
    )


def _plain(text: object) -> str:
    return re.sub("[-_.]", "", str(text).lower())
