import pytest

from rondo_launch.cli import main


@pytest.fixture
def rondo(capfd, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder: its exit code, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capfd.readouterr()

    return run
