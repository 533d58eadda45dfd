import numpy as np
import pytest

from imputebench import InputError, Recording, load_dataset
from imputebench.datasets.dataset import split_by_subject

HEADER = "\t".join(
    f"{kind}_{s}_{a}" for s in ("rf", "rs", "rt", "lf", "ls", "lt") for kind in ("acc", "gyro") for a in "xyz"
)


def subjects(recordings):
    return sorted({recording.subject for recording in recordings})


@pytest.fixture
def hugadb(tmp_path):
    row = "\t".join(["16384", "0", "-8192", "7", "7", "7"] * 6)
    for subject in ("01", "10", "11", "12", "13", "14", "17"):
        (tmp_path / f"HuGaDB_v1_walking_{subject}_00.txt").write_text("\n".join(["#Activity", HEADER, *[row] * 300]))
    return tmp_path


def test_hugadb_is_in_metres_and_unnamed_subjects_train(hugadb):
    data = load_dataset("hugadb", path=hugadb)
    np.testing.assert_allclose(data.test[0].values[0], [9.80665, 0, -4.903325] * 6)
    assert subjects(data.train) == ["01", "17"]


def test_a_cut_off_file_is_refused_by_name(hugadb):
    file = hugadb / "HuGaDB_v1_walking_12_00.txt"
    file.write_text(file.read_text()[:-30])
    with pytest.raises(InputError, match=r"walking_12_00.*cut off"):
        load_dataset("hugadb", path=hugadb)


@pytest.mark.parametrize("cell", ["#N/A", "16.384"])
def test_what_a_spreadsheet_did_to_a_count_is_refused(hugadb, cell):
    file = hugadb / "HuGaDB_v1_walking_12_00.txt"
    file.write_text(file.read_text().replace("\n16384", f"\n{cell}", 1))
    with pytest.raises(InputError, match=cell):
        load_dataset("hugadb", path=hugadb)


def test_the_real_splits(real_data):
    walking, running = (load_dataset(name, path=real_data / name) for name in ("hugadb", "uci_dsa"))
    assert (subjects(walking.validation), subjects(walking.test)) == (["10", "11"], ["12", "13", "14"])
    assert [len(part) for part in (running.train, running.validation, running.test)] == [3, 1, 4]
    assert running.test[0].values.shape == (7500, 15)


def test_splits_never_share_a_subject():
    people = [Recording.from_sensors(np.ones((1, 3)), "a", subject=f"0{n}") for n in range(1, 9)]
    data = split_by_subject("x", people, test=[1, "02"])
    assert [subjects(part) for part in (data.validation, data.test)] == [["08"], ["01", "02"]]
    assert len(data.train) == 5
    for arguments, cause in [
        ((people[:2],), "2 subject"),
        ((people, [1], [1]), "both"),
        ((people, [9]), "no subject 9"),
    ]:
        with pytest.raises(InputError, match=cause):
            split_by_subject("x", *arguments)
