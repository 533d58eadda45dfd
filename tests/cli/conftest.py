import json
import sys

import pytest

from imputebench.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and returns its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))

    def call(line, *more):
        status = main([*line.split(), *map(str, more)])
        return status, "".join(capsys.readouterr())

    return call


@pytest.fixture
def runs(tmp_path):
    """Each run's metrics by its folder."""
    return lambda out="outputs": {
        path.parent: json.loads(path.read_text()) for path in sorted((tmp_path / out).glob("[!.]*/metrics.json"))
    }
