import pytest

from rondo_core.atomic import replacing
from rondo_core.errors import RondoError
from rondo_core.settings import MAX_BYTES, read_yaml

CLEAN = "training:\n  learning_rate: 0.001\nteams: [3, 1]\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("0.001", "1e-3").encode(),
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
        (b"a:\n\tb: 1\n", "line 2"),
        (b"", "no 'key: value'"),
        (b"a: caf\xe9\n", "UTF-8"),
        (b"a: !!python/object/apply:os.getcwd []\n", "line 1"),
        (b"a: &a [*a]\n", "expands"),
        (BOMB.encode(), "expands"),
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
