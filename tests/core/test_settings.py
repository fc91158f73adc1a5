import pytest

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.settings import Settings, read_yaml, validate
from rondo_core.yaml_file import MAX_BYTES

CLEAN = "training:\n  learning_rate: 0.001\nteams: [3, 1]\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("0.001", "1e-3").encode(),
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        f"---\n# é\n{CLEAN}".rstrip().encode(),
    ],
)
def test_yaml_as_people_save_it(tmp_path, content):
    path = tmp_path / "my recipe.YAML"
    path.write_bytes(content)
    assert read_yaml(path) == {"training": {"learning_rate": 0.001}, "teams": [3, 1]}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a: 1\nb: 2\na: 3\n", "line 3.*duplicate key"),
        (b"a: &a {x: 1}\nb:\n  <<: *a\n  y: 1\n  y: 2\n", "line 5: duplicate key 'y'; line 4"),
        (b"a:\n\tb: 1\n", "line 2.*not tabs"),
        (b"a: 1\nb:2\nc: 3\n", "line 2.*space"),
        (b"a: [1, 2\n\nb: 3\n", "line 1"),
        (b'a: 1\nb: "C:\\my\\lens.yaml"\n', "line 2.*Windows"),
        (b"a: 1\nb: \x1a\n", "line 2.*001A"),
        (b"a: {{name}}\n", "line 1.*quotes"),
        (b"", "no 'key: value'"),
        (b"a: 1\r\nb: caf\xe9\n", "line 2.*UTF-8"),
        (b"a: !!python/object/apply:os.getcwd []\n", "line 1"),
        (b"a: &a [*a]\n", "expands"),
        (BOMB.encode(), "expands"),
        (b"a: &a " + b"x" * 20_000 + b"\nb: [" + b"*a, " * 600 + b"]", "expands"),
        (b"#" * (MAX_BYTES + 1), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_yaml_names_its_cause(tmp_path, content, cause):
    path = tmp_path / "bad.yaml"
    path.write_bytes(content)
    with pytest.raises(RondoError, match=f"bad.yaml.*{cause}"):
        read_yaml(path)


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "policy.onnx"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError("full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("policy.onnx", "old")]


def test_a_switch_does_not_pass_for_a_number():
    class Lamp(Settings):
        on: bool = False
        watts: float | None = None

    assert validate(Lamp, {"on": True, "watts": 1}, "lamp.yaml") == Lamp(on=True, watts=1.0)
    with pytest.raises(RondoError, match="watts: should be a number, not True"):
        validate(Lamp, {"watts": True}, "lamp.yaml")
