"""The manual's examples, run as written."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from imputebench.cli.main import main
from imputebench.runs import jobs
from imputebench.runs.config import plan_run, with_absolute_paths

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TRAIN = sorted({line for page in PAGES for line in re.findall(r"^    imputebench (train .*)$", page.read_text(), re.M)})


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.S):
        exec(block, names)
    truth = names["data"].test[0].values
    assert abs(names["restoration"].values - truth).mean() < abs(names["filled"] - truth).mean()


@pytest.mark.parametrize("line", TRAIN)
def test_each_train_command_passes_every_check_before_training(line, monkeypatch, tmp_path):
    if "pypots" in line:
        pytest.importorskip("pypots")
    plans = []
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    monkeypatch.setattr(jobs, "_run", lambda config: plans.append(plan_run(with_absolute_paths(config))))
    words = [word for word in shlex.split(line, comments=True) if not word.startswith(("data", "out=", "hydra/"))]
    words = [word for word in words if not word.startswith("mask.sensor")]
    assert main([*words, "data.seconds=2", "data.subjects=3", f"out={tmp_path}"]) == 0
    assert plans


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
