import subprocess
import sys
import time

import pytest

SMALL = "data.subjects=4 data.trials=1 data.seconds=3"


def start(line):
    command = [sys.executable, "-m", "imputebench", *line.split()]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def test_a_sweep_does_only_what_is_missing_and_fits_once(run, runs, tmp_path):
    run(f"train model=mean {SMALL} mask_len=8")
    first = runs()
    status, printed = run(f"train model=mean -m {SMALL} mask_len=8,16")
    assert status == 0
    assert "gap 16" in printed
    assert len(runs()) == 2
    assert first.items() <= runs().items()
    assert len(list(tmp_path.glob("outputs/.fits/*.weights"))) == 1
    run(f"train model=mean {SMALL} mask_len=8 force=true")
    assert len(runs()) == 2
    assert not first.items() <= runs().items()


def test_a_failed_job_is_a_row_and_the_rest_finish(run, runs):
    status, printed = run(f"train -m model=mean {SMALL} mask_len=0,8")
    assert status == 1
    assert sorted(one["status"] for one in runs().values()) == ["failed", "ok"]
    assert "Failed runs" in printed
    assert "mask_len=0 must be" in printed


def test_a_sweep_killed_in_training_ends_as_one_left_alone(run, runs, tmp_path):
    line = f"train -m {SMALL} model=conv_ae model.width=8 model.batch_size=2 model.steps=240 mask_len=8,16"
    killed = start(f"{line} out=killed")
    while not (runs("killed") and list(tmp_path.glob("killed/.fits/[!.]*.checkpoint"))) and killed.poll() is None:
        time.sleep(0.005)
    killed.kill()
    killed.communicate()
    assert len(runs("killed")) == 1
    tables = [start(f"{line} out={out}").communicate()[0].replace(out, "") for out in ("killed", "alone")]
    assert tables[0] == tables[1]
    assert any("Resuming" in (folder / "run.log").read_text() for folder in runs("killed"))
    assert [one["test"] for one in runs("killed").values()] == [one["test"] for one in runs("alone").values()]


def test_two_sweeps_at_once_share_their_runs(run, runs):
    sweeps = [start(f"train -m {SMALL} model=mean,linear") for _ in range(2)]
    first, second = (sweep.communicate()[0] for sweep in sweeps)
    assert [sweep.returncode for sweep in sweeps] == [0, 0]
    assert first == second
    assert len(runs()) == 2


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_launchers(run, runs, launcher):
    pytest.importorskip(f"hydra_plugins.hydra_{launcher.split('_')[0]}_launcher")
    sweep = start(f"train -m {SMALL} model=hmm budget=quick mask_len=0,8 hydra/launcher={launcher}")
    printed = sweep.communicate()[0]
    assert sweep.returncode == 1
    assert "gap 8" in printed
    assert sorted(one["status"] for one in runs().values()) == ["failed", "ok"]


def test_the_slurm_preset_composes(run):
    pytest.importorskip("hydra_plugins.hydra_submitit_launcher")
    status, printed = run("train hydra/launcher=slurm --cfg hydra -p hydra.launcher")
    assert status == 0
    assert "SlurmLauncher" in printed


def test_a_sweep_over_precision_has_a_row_for_each(run, runs):
    model = "model=conv_ae experiment=song2020 model.steps=1 model.batch_size=2"
    _, printed = run(f"train -m {SMALL} {model} precision=float32,bfloat16")
    assert len({one["test"]["rmse"] for one in runs().values()}) == 2
    assert all(f"conv_ae (song2020, precision={one})" in printed for one in ("float32", "bfloat16"))


def test_a_forced_run_keeps_what_the_user_added_or_edited(run, runs):
    run(f"train {SMALL} model=mean")
    (folder,) = runs()
    names, report = {path.name for path in folder.iterdir()}, (folder / "report.md").read_text()
    (folder / "notes").mkdir()
    (folder / "notes" / "today.txt").write_text("added")
    (folder / "report.md").write_text("edited")
    for _ in range(2):
        run(f"train {SMALL} model=mean force=true")
    (edited,) = folder.glob("report.edited-*.md")
    assert {path.name for path in folder.iterdir()} == {*names, "notes", edited.name}
    assert [path.read_text() for path in (folder / "notes" / "today.txt", edited)] == ["added", "edited"]
    assert (folder / "report.md").read_text()[:40] == report[:40]
