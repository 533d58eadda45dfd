import csv
import errno
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from imputebench.cli.main import main
from imputebench.core.outputs import claim
from imputebench.core.recording import Recording
from imputebench.corruptions.gaps import Block
from imputebench.formats.bvh import read_bvh
from imputebench.models.catalogue import make_model
from imputebench.models.storage import save_model
from imputebench.repair.output import lists

TABLE = "time,a\n0.00,1.00\n0.01,2.00\n0.03,4.00\n0.04,5.00\n"
MENDED = TABLE.replace("0.03", "0.02,3.00\n0.03")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds trial.csv: its status, and all that it printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trial.csv").write_text(TABLE)

    def command(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return command


def names(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_repair_writes_the_file_its_lists_and_a_page(run, tmp_path):
    status, text = run("repair", "trial.csv", "-o", "fixed.csv")
    assert status == 0
    assert "Filled 1 gap" in text
    assert "cannot be estimated" in text
    assert (tmp_path / "fixed.csv").read_text() == MENDED
    (gap,) = csv.DictReader((tmp_path / "fixed.csv.gaps.csv").read_text().splitlines())
    assert [gap[key] for key in ("first_frame", "frames", "start_s", "status")] == ["2", "1", "0.0200", "filled"]
    assert pd.read_csv("fixed.csv.intervals.csv")[["frame", "value"]].to_numpy().tolist() == [[2, 3]]
    assert "methods section" in (tmp_path / "fixed.csv.html").read_text()


def test_a_users_words_stay_text(run, tmp_path):
    (tmp_path / "trial.csv").write_text(TABLE.replace(",a", ",=1+<script>$\\x$"))
    assert run("repair", "trial.csv", "-o", "out/")[0] == 0
    assert "<script>" not in (tmp_path / "out/trial.csv.html").read_text()
    for name in ("gaps", "intervals"):
        assert ",=" not in (tmp_path / f"out/trial.csv.{name}.csv").read_text()


def test_an_input_is_never_overwritten_and_an_output_only_with_force(run, tmp_path):
    (tmp_path / "link.csv").symlink_to("trial.csv")
    (tmp_path / "old.csv").write_text("mine")
    for out in ("trial.csv", "link.csv", "."):
        assert "never overwritten" in run("repair", "trial.csv", "-o", out, "--force")[1]
    assert "never overwritten" in run("repair", ".", "-o", tmp_path, "--force")[1]
    assert "never overwritten" in run("repair", "trial.csv", "-o", "old.csv", "--force")[1]
    for out in ("new.xlsx", "new.mat", "new.usd", "new.trc", "new.mot"):
        assert "own format" in run("repair", "trial.csv", "-o", out)[1]
    assert ((tmp_path / "trial.csv").read_text(), (tmp_path / "old.csv").read_text()) == (TABLE, "mine")
    assert run("repair", "trial.csv", "-o", "new.csv", "--model", "zero")[0] == 0
    assert "--force" in run("repair", "trial.csv", "-o", "new.csv")[1]
    assert run("repair", "trial.csv", "-o", "new.csv", "--force")[0] == 0
    assert (tmp_path / "new.csv").read_text() == MENDED
    (tmp_path / "new.csv").write_text(MENDED + "0.05,6.00\n")
    assert "never overwritten" in run("repair", "trial.csv", "-o", "new.csv", "--force")[1]


def test_an_original_inside_the_output_folder_is_never_replaced(run, tmp_path):
    (tmp_path / "day2").mkdir()
    (tmp_path / "day2" / "trial.csv").write_text(TABLE.replace("5.00", "9.00"))
    assert run("repair", ".", "-o", "day2", "--force")[0] != 0
    assert (tmp_path / "day2" / "trial.csv").read_text() == TABLE.replace("5.00", "9.00")


def test_a_second_repair_to_one_output_is_refused(run, tmp_path):
    with claim(tmp_path / "fixed.csv"):
        status, text = run("repair", "trial.csv", "-o", "fixed.csv")
    assert (status != 0, "Another imputebench is writing" in text) == (True, True)
    assert names(tmp_path) == ["trial.csv"]


def test_what_a_killed_repair_left_is_cleared(run, tmp_path):
    code = (
        "import os; from imputebench.repair.output import lists; from imputebench import repair_path; "
        "lists.write_intervals = lambda *_: os._exit(9); repair_path('trial.csv', 'fixed.csv')"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 9
    assert len(names(tmp_path)) > 1
    assert run("repair", "trial.csv", "-o", "fixed.csv")[0] == 0
    assert names(tmp_path) == [
        *(f"fixed.csv{end}" for end in ("", ".gaps.csv", ".html", ".intervals.csv")),
        "trial.csv",
    ]


@pytest.mark.parametrize("accident", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_an_accident_leaves_no_partial_file(run, tmp_path, monkeypatch, accident):
    def fail(filled, path):
        path.write_text("half")
        raise accident

    monkeypatch.setattr(lists, "write_intervals", fail)
    assert run("repair", "trial.csv", "-o", "fixed.csv")[0] != 0
    assert names(tmp_path) == ["trial.csv"]


def test_a_bad_file_does_not_stop_a_batch_and_outputs_are_not_inputs(run, tmp_path):
    (tmp_path / "bad.csv").write_bytes(b"\0" * 99)
    (tmp_path / "day 2").mkdir()
    (tmp_path / "day 2" / "trial.csv").write_text(TABLE)
    for _ in range(2):
        status, text = run("repair", ".", "-o", "fixed", "--force")
        assert (status, "bad.csv is binary" in text, "2 repaired, 1 failed" in text) == (1, True, True)
    assert (tmp_path / "fixed/day 2/trial.csv").read_text() == MENDED
    assert len(json.loads(run("inspect", "fixed", "--json")[1])["trials"]) == 2


def test_a_trained_run_fills_the_channels_that_it_knows_by_name(run, tmp_path):
    values = np.sin(np.arange(400)[:, None] / 9 + np.arange(9))
    training = Recording.from_sensors(values[:, :6], ["Hip", "Knee"])
    model = make_model("conv_ae", steps=2, window=64)
    model.fit([training], [training], Block(8))
    save_model(model, tmp_path / "run" / "weights.safetensors")
    values[100:108] = np.nan
    columns = [f"{sensor}_acc_{axis}" for sensor in ("foot", "knee", "hip") for axis in "xyz"]
    pd.DataFrame(values, columns=columns).to_csv("walk.csv", index=False)
    assert run("repair", "walk.csv", "-o", "fixed.csv", "--model", "run")[0] == 0
    methods = pd.read_csv("fixed.csv.gaps.csv").set_index("sensor")["method"]
    assert methods["hip"] == methods["knee"] == "run run" != methods["foot"]
    assert "lacks the channels Hip_x" in run("repair", "trial.csv", "-o", "other.csv", "--model", "run")[1]


def test_inspect_does_not_import_torch(run):
    code = "import sys, imputebench.cli.inspect as cli; cli.main(['trial.csv']); print('torch' in sys.modules)"
    lines = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[0] == "trial.csv: table of text, 5 frames at 100 Hz (from the timestamps), 0.1 s"
    assert lines[-1] == "False"


def test_the_real_dot_pair_comes_back_aligned_and_whole(run, tmp_path, examples):
    source = examples / "xsens" / "dot-pair-with-loss"
    assert run("repair", source, "-o", "fixed")[0] == 0
    first, second = (pd.read_csv(path, skiprows=11) for path in sorted((tmp_path / "fixed").iterdir()))
    assert first["SampleTimeFine"].tolist() == second["SampleTimeFine"][: len(first)].tolist()
    assert not first.isna().any(axis=None)
    np.testing.assert_allclose(np.linalg.norm(first.filter(like="Quat"), axis=1), 1, atol=1e-5)
    for path in source.iterdir():
        lines = iter((tmp_path / "fixed" / path.name).read_bytes().splitlines(keepends=True))
        assert all(line in lines for line in path.read_bytes().splitlines(keepends=True))


def test_real_files_without_gaps_come_back_byte_for_byte(run, tmp_path, examples):
    for name in ("mt-manager-legacy", "dot-short-header"):
        shutil.copytree(examples / "xsens" / name, tmp_path / "raw" / name, copy_function=shutil.copyfile)
    assert run("repair", "raw", "-o", "fixed")[0] == 0
    for path in (path for path in (tmp_path / "raw").glob("*/*") if path.name != "LICENSE.txt"):
        assert (tmp_path / "fixed" / path.relative_to(tmp_path / "raw")).read_bytes() == path.read_bytes()


def test_a_bvh_is_cleaned_under_the_same_header_and_only_at_the_named_joints(run, tmp_path, examples):
    source = examples / "bvh-exporters" / "cmu_21_joints.bvh"
    assert "Leading T-pose" in run("inspect", source)[1]
    assert run("repair", source, "-o", "clean.bvh", "--joints", "LeftArm", "--model", "butterworth")[0] == 0
    header = source.read_bytes()[: source.read_bytes().index(b"Frame Time") + 18]
    assert (tmp_path / "clean.bvh").read_bytes().startswith(header)
    before, after = read_bvh(source), read_bvh("clean.bvh")
    changed = np.flatnonzero(np.abs(after.values - before.values).max(axis=0) > 1e-5)
    assert changed.tolist() == list(before.groups["LeftArm"])
    assert "LeftArm" in (tmp_path / "clean.bvh.html").read_text()


def test_the_lists_give_one_interval_in_all_the_digits_that_the_values_have(run):
    latitude = 52.123456789 + 1e-6 * np.sin(np.arange(600) / 9)
    pd.DataFrame({"north": np.where(np.arange(600) % 100 > 90, np.nan, latitude)[:-20]}).to_csv(
        "gps.csv", index=False, na_rep="NaN"
    )
    assert run("repair", "gps.csv", "-o", "fixed.csv", "--model", "linear")[0] == 0
    cells, gaps = pd.read_csv("fixed.csv.intervals.csv"), pd.read_csv("fixed.csv.gaps.csv")
    np.testing.assert_allclose(cells["value"], pd.read_csv("fixed.csv")["north"][cells["frame"]], atol=1e-11, rtol=0)
    margins = ((cells["upper_90"] - cells["lower_90"]) / 2).groupby(cells["frame"] // 100).mean()
    np.testing.assert_allclose(gaps["margin_90"], margins, rtol=0.01)
