from dataclasses import replace

import numpy as np
import pytest

from imputebench.core.errors import InputError
from imputebench.datasets.mocap import load_bvh, load_cmu, load_edinburgh
from imputebench.datasets.mocap_imu import load_cmu_imu, load_edinburgh_imu
from imputebench.datasets.simulated import load_simulated
from imputebench.formats import bvh
from imputebench.formats.bvh import read_bvh, write_bvh
from imputebench.motion.poses import joints_of

SMALL = {"subjects": 3, "trials": 1, "seconds": 8}


@pytest.fixture(scope="module")
def clip():
    return load_simulated("noise", subjects=3, trials=1, seconds=1).test[0]


@pytest.fixture
def folder(tmp_path, clip, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("ann_1.bvh", "ann_2.BVH", "bob/take.bvh", "cat/take.bvh"):
        write_bvh(clip, tmp_path / "takes" / name)
    return tmp_path / "takes"


def subjects(dataset):
    return [sorted({one.subject for one in part}) for part in (dataset.train, dataset.validation, dataset.test)]


def test_simulated_people_differ_but_repeat_with_the_seed():
    walk, again, other = (load_simulated("gaps", **SMALL, seed=seed) for seed in (0, 0, 1))
    assert walk.simulated and walk.digest == again.digest != other.digest
    one = walk.test[0]
    assert (one.rate, one.values.shape, next(iter(one.groups))) == (240, (1920, 15), "Pelvis")
    assert np.abs(one.values[:, :3].mean(axis=0)).max() < 0.5
    assert load_simulated("gaps", "jog", **SMALL).test[0].values.std() > 2 * one.values.std()


def test_simulated_strides_are_alike_but_no_copies():
    shin = load_simulated("gaps", **SMALL).test[0].values[:, 8]
    likeness = max(np.corrcoef(shin[lag:], shin[:-lag])[0, 1] for lag in range(200, 330))
    assert 0.7 < likeness < 0.995


def test_subjects_come_from_folders_or_names(folder):
    dataset = load_bvh(folder, joints=["Head"])
    assert subjects(dataset) == [["ann"], ["bob"], ["cat"]]
    assert joints_of(dataset.test[0]).names == ("Head",)
    assert len({one.name for one in load_bvh(folder, test_only=True).test}) == 4


def test_the_cache_is_used_until_a_file_changes_or_it_is_damaged(folder, clip, monkeypatch):
    first = load_bvh(folder).digest
    with monkeypatch.context() as patch:
        patch.setattr(bvh, "parse_bvh", None)
        assert load_bvh(folder).digest == first
    (cache,) = (folder.parent / "cache").rglob("*.npy")
    assert np.load(cache).size == 4 * clip.values.size
    for damaged in (cache.read_bytes()[100:], cache.read_bytes()[:-100], b""):
        cache.unlink()
        cache.write_bytes(damaged)
        assert load_bvh(folder).digest == first
    write_bvh(clip.with_values(clip.values + 1), folder / "cat/take.bvh")
    np.testing.assert_allclose(load_bvh(folder).test[0].values, clip.values + 1, atol=1e-6)


def test_the_cache_is_replaced_when_any_file_of_the_parser_changes(folder, tmp_path, monkeypatch):
    parser = tmp_path / "formats" / "bvh" / "hierarchy.py"
    parser.parent.mkdir(parents=True)
    monkeypatch.setattr("imputebench.datasets.bvh_cache.FORMATS", tmp_path / "formats")
    decoder = tmp_path / "formats" / "decoding.py"
    decoder.touch()
    caches = set()
    for file, text in ((parser, "old"), (parser, "new"), (decoder, "new")):
        file.write_text(text)
        load_bvh(folder)
        (cache,) = (tmp_path / "cache").rglob("*.npy")
        caches.add(cache)
    assert len(caches) == 3


def test_data_loads_where_no_cache_can_be_written(folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "ann_1.bvh"))
    assert len(load_bvh(folder).train) == 2


def test_mixed_rates_and_skeletons_are_refused_by_name(folder, clip):
    write_bvh(replace(clip, rate=30.0), folder / "dan_1.bvh")
    with pytest.raises(InputError, match=r"dan_1 differ.* in frame rate"):
        load_bvh(folder)
    write_bvh(clip, folder / "dan_1.bvh")
    (folder / "dan_1.bvh").write_text((folder / "dan_1.bvh").read_text().replace("Head", "Skull"))
    with pytest.raises(InputError, match=r"dan_1 differ.* in skeleton"):
        load_bvh(folder)


def test_an_absent_dataset_names_the_command_that_gets_it(tmp_path):
    for path in (tmp_path, tmp_path / "none"):
        with pytest.raises(InputError, match="imputebench fetch cmu"):
            load_cmu(path)


def test_cmu(real_data, tmp_path):
    cmu = load_cmu(real_data / "cmu")
    assert subjects(cmu) == [["01", "03", "05", "06", "09"], ["07"], ["02", "08"]]
    for one in (*cmu.train, *cmu.validation, *cmu.test):
        assert one.skeleton.t_pose is not None and one.values[0, 3:].any()
        assert (len(joints_of(one).names), len(one.channels), one.rate) == (20, 96, 120)
    write_bvh(cmu.test[0], tmp_path / "copy.bvh")
    np.testing.assert_array_equal(read_bvh(tmp_path / "copy.bvh").values, read_bvh(real_data / "cmu/02_01.bvh").values)
    walks = load_cmu_imu(real_data / "cmu")
    assert subjects(walks) == [["05", "06", "07"], ["02"], ["08"]]
    assert 1 < np.concatenate([one.values for one in walks.test]).std() < 15


def test_edinburgh(real_data):
    assert len(load_edinburgh(real_data / "edinburgh").test) == 40
    jogs = load_edinburgh_imu(real_data / "edinburgh", "jog")
    assert (len(jogs.train), len(jogs.test), jogs.test[0].rate) == (0, 7, 240)
    with pytest.raises(InputError, match="jog_sidestep"):
        load_edinburgh(real_data / "edinburgh", "swim")
