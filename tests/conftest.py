import os
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:  # the workers already take a core each
    os.environ["OMP_NUM_THREADS"] = "1"

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def examples():
    """The folder of other people's real files, which the project may not hold."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real recordings are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def real_data(examples):
    """The folder that holds hugadb, uci_dsa, cmu and edinburgh, unpacked."""
    with FileLock(ROOT / "data" / ".lock"):
        subprocess.run(["bash", examples / "unpack", ROOT / "data"], check=True)
    return ROOT / "data"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
