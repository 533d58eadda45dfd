import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from imputebench.cli.main import main
from imputebench.core.errors import InputError
from imputebench.datasets.download import DOWNLOADS, Download, find_download
from imputebench.datasets.fetch import fetch


def checksum(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Busy(SimpleHTTPRequestHandler):
    """Answers 429 once for each file that has a twin called `.busy`."""

    def do_GET(self):
        twin = Path(self.translate_path(self.path) + ".busy")
        if not twin.exists():
            return super().do_GET()
        twin.unlink()
        self.send_response(429)
        self.send_header("Retry-After", "0")
        self.end_headers()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder on a local server, and the only source there is: `demo`, with the files that `listing` names."""
    folder, listing = tmp_path / "site", {}
    folder.mkdir()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Busy, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        source = Download(f"http://127.0.0.1:{server.server_port}/", lambda: listing, "Cite us.")
        monkeypatch.setitem(DOWNLOADS, "demo", source)
        yield folder, listing
        server.shutdown()


def test_a_download_goes_on_where_it_stopped_and_mends_damage(site, tmp_path, capsys):
    folder, listing = site
    (folder / "p1").mkdir()
    (folder / "p1/a.txt").write_text("1 2 3")
    listing |= {"p1/a.txt": checksum(folder / "p1/a.txt"), "b.txt": None}
    command = ["fetch", "demo", "-o", str(tmp_path / "out")]
    assert main(command) == 1
    assert "b.txt could not be fetched" in capsys.readouterr().err
    (folder / "b.txt").write_text("4")
    (tmp_path / "out/p1/a.txt").write_text("1 2")
    assert main(command) == 0
    assert "Cite us." in capsys.readouterr().out
    assert (tmp_path / "out/p1/a.txt").read_text() == "1 2 3"
    assert [path.read_text() for path in tmp_path.glob("out/p1/a.txt.kept-*")] == ["1 2"]
    (folder / "p1/a.txt").unlink()
    assert main(command) == 0


def test_a_busy_server_is_asked_again_and_files_get_the_usual_permissions(site, tmp_path):
    folder, listing = site
    (folder / "a b#1.txt").write_text("1")
    (folder / "a b#1.txt.busy").touch()
    listing["a b#1.txt"] = checksum(folder / "a b#1.txt")
    fetched = fetch("demo", tmp_path / "out") / "a b#1.txt"
    assert not (folder / "a b#1.txt.busy").exists()
    assert fetched.stat().st_mode == (folder / "a b#1.txt").stat().st_mode


def test_a_wrong_checksum_leaves_no_file(site, tmp_path):
    folder, listing = site
    (folder / "a.txt").write_text("altered")
    listing["a.txt"] = "0" * 64
    with pytest.raises(InputError, match="SHA256"):
        fetch("demo", tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


def test_an_archive_gives_its_takes_and_they_stay_inside_the_folder(site, tmp_path):
    folder, listing = site
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for name in ("01/01_01.bvh", "../02_01.bvh", "__MACOSX/._01_01.bvh", "README"):
            archive.writestr(name, name)
    listing["all.zip"] = checksum(folder / "all.zip")
    out = fetch("demo", tmp_path / "out")
    assert sorted(path.name for path in out.iterdir()) == ["01_01.bvh", "02_01.bvh", "all.zip"]


def test_a_mirror_replaces_the_address(site, tmp_path):
    folder, listing = site
    (folder / "copy").mkdir()
    (folder / "copy/a.txt").write_text("mirrored")
    listing["a.txt"] = None
    out = fetch("demo", tmp_path / "out", DOWNLOADS["demo"].address + "copy")
    assert (out / "a.txt").read_text() == "mirrored"


def test_an_unknown_dataset_lists_the_known(site):
    with pytest.raises(InputError, match=r"Use one of hugadb, .*demo"):
        fetch("nonesuch")


@pytest.mark.parametrize("name", ["hugadb", "uci_dsa", "edinburgh", "mtw_activities"])
def test_the_checksums_are_those_of_the_real_files(real_data, name):
    files = [path for path in (real_data / name).rglob("*") if path.is_file()]
    assert find_download(name).listing() == {
        path.relative_to(real_data / name).as_posix(): checksum(path) for path in files
    }
