"""What earlier releases stored must open whole. `stored/` holds a run of each format, as its release wrote it."""

import json
import sys
from pathlib import Path

import pytest

from imputebench.cli.main import main


@pytest.mark.parametrize("run", sorted((Path(__file__).parent / "stored").iterdir()), ids=lambda run: run.name)
def test_a_stored_run_is_reported_and_its_weights_score_as_they_did(run, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    assert main(["evaluate", f"run={run}", f"out={tmp_path}"]) == 0
    then, now = (json.loads(path.read_text()) for path in (run / "metrics.json", *tmp_path.glob("*/metrics.json")))
    assert now["test"] == pytest.approx(then["test"], rel=1e-4)
    assert main(["report", str(run), "-o", str(tmp_path / "report")]) == 0
    assert then["model"] in (tmp_path / "report" / "report.md").read_text()
