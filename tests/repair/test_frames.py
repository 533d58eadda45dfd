import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from imputebench import GapFiller, InputError, fill, repair_path

AXES = ["acc_x", "acc_y", "acc_z"]
KEPT = np.r_[:200, 215:600]


@pytest.fixture
def table(walk):
    table = pd.DataFrame(walk(600).round(6), columns=AXES).assign(time=np.arange(600) / 100, activity="walk")
    table.loc[400:409, AXES] = np.nan
    return table


def test_the_result_is_that_of_repair_on_the_saved_table(table, tmp_path):
    gappy = table.iloc[KEPT].reset_index(drop=True)
    gappy.to_csv(tmp_path / "a.csv", index=False)
    repair_path(tmp_path / "a.csv", tmp_path / "b.csv")
    before, result = gappy.copy(), fill(gappy)
    pd.testing.assert_frame_equal(gappy, before)
    pd.testing.assert_frame_equal(result.data, pd.read_csv(tmp_path / "b.csv"), atol=1e-6)
    assert result.filled.sum().tolist() == [25, 25, 25, 0, 0]
    listed = pd.read_csv(tmp_path / "b.csv.intervals.csv").query("column == 'acc_y'")
    np.testing.assert_allclose(result.upper["acc_y"][listed["frame"]], listed["upper_90"], rtol=1e-6)
    assert result.gaps["frames"].tolist() == [15, 10]


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-31 01:59:58", periods=600, freq="10ms", tz="Europe/Berlin", name="when"),
        pd.to_timedelta(np.arange(600) * 10, "ms"),
        pd.Index(np.arange(600) / 100, name="t"),
        pd.Index(np.arange(600) + 7, name="frame"),
        pd.MultiIndex.from_product([["ann"], np.arange(600)], names=["subject", "frame"]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_an_index_that_shows_lost_rows_comes_back_whole(table, index):
    whole = table[AXES].set_axis(index)
    result = fill(whole.iloc[KEPT], model="linear")
    assert (result.data.index.equals(index), result.data.index.names) == (True, index.names)
    pd.testing.assert_frame_equal(result.data.iloc[:200], whole.iloc[:200], check_freq=False)
    assert result.data.notna().all(axis=None)


def test_other_columns_types_and_attributes_stay_as_they_were(table):
    table = table.astype({"acc_x": "float32", "activity": "category"}).assign(
        trigger=np.arange(600) > 300, spare=np.nan
    )
    table.index, table.attrs = [f"row {i}" for i in range(600)], {"lab": "A"}
    result = fill(table, model="linear")
    pd.testing.assert_frame_equal(result.data.mask(result.filled), table)
    assert result.data.attrs == {"lab": "A"}


def test_the_index_that_a_filter_leaves_adds_rows_only_on_request(table):
    filtered = table[AXES].iloc[KEPT]
    result = fill(filtered, model="linear")
    assert (result.data.index.equals(filtered.index), 'clock="index"' in result.notes[0]) == (True, True)
    assert fill(filtered, model="linear", clock="index").data.index.equals(table.index)


def test_a_column_that_the_user_keeps_is_never_filled(table):
    table["belt"] = np.where(table.index // 50 == 3, 0, 5 + table.index % 7 / 10 + table.index / 1000)
    assert fill(table, model="linear").filled["belt"].sum() == 50
    result = fill(table, model="linear", keep=["BEL*"])
    assert (result.data["belt"].equals(table["belt"]), result.filled.sum().sum()) == (True, 30)
    assert GapFiller(model="linear", keep=["b?lt"]).fit_transform(table)["belt"].equals(table["belt"])
    with pytest.raises(InputError, match="no channel blet to keep"):
        fill(table, keep="blet")


def test_a_list_of_people_gains_nobody():
    people = pd.DataFrame({"id": np.delete(np.arange(1, 41), [6, 18]), "mass": 70 + 9 * np.sin(np.arange(38))})
    assert fill(people).data.equals(people)


def test_counts_stay_whole_numbers(walk):
    table = pd.DataFrame((1000 * walk(600)).astype(np.int16), columns=AXES).assign(frame=np.arange(600))
    assert fill(table.iloc[KEPT], model="linear").data.dtypes.tolist() == table.dtypes.tolist()


def test_an_array_has_the_safeguards_of_a_file():
    angles = np.arange(3000) / 20
    values = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles, 0 * angles]).astype(np.float32)
    values[100:120], values[1000:2300] = np.nan, np.nan
    result = fill(values, 100, model="linear")
    assert (type(result.data), result.data.dtype) == (np.ndarray, np.float32)
    np.testing.assert_allclose(np.linalg.norm(result.data[100:120], axis=1), 1, atol=1e-6)
    assert np.isnan(result.data[1000:2300]).all()
    assert any("Left unfilled: 1 gap" in note for note in result.notes)


def test_a_series_and_a_single_channel_keep_their_shape():
    assert fill(np.array([1.5, np.nan, 3.5, 4.5]), model="linear").data.tolist() == [1.5, 2.5, 3.5, 4.5]
    series = pd.Series([1.5, np.nan, 3.5, 4.5], name="knee")
    pd.testing.assert_series_equal(fill(series, model="linear").data, series.fillna(2.5))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame(), "is empty"),
        (np.zeros((2, 2, 2, 2)), "4 dimensions"),
        (np.ones((3, 5000)), "Transpose"),
        (pd.DataFrame({"who": list("abc")}), "no measurements"),
        (pd.DataFrame({"a": [1.5, np.inf, 2.5]}), "row 1: 'inf' in column a"),
        ("walk.csv", "repair_path takes a file"),
    ],
)
def test_what_is_no_table_of_numbers_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        fill(data)


def test_the_transformer_keeps_the_rows_that_it_was_given(table):
    gappy = table.iloc[KEPT].drop(columns="activity")
    filler = clone(GapFiller(model="linear"))
    pd.testing.assert_frame_equal(filler.fit_transform(gappy), fill(gappy, model="linear").data.loc[gappy.index])
    scaled = make_pipeline(filler, StandardScaler()).fit_transform(gappy[AXES].to_numpy())
    assert (scaled.shape, np.isnan(scaled).any()) == ((len(KEPT), 3), False)


def test_the_manuals_examples_run(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trial").mkdir()
    table.to_csv("trial/walk.csv", index=False)
    names = {"table": table[AXES]}
    for page in ("README.md", "docs/repair.md"):
        for block in re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text(), re.S):
            exec(block, names)
    assert (names["result"].filled.sum().sum(), names["facts"]["filled_values"]) == (30, 30)
    assert np.isfinite(names["scaled"]).all()
