"""Downloading the public datasets."""

import hashlib
import logging
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry
from tqdm import tqdm

from imputebench.core.atomic import atomic_path
from imputebench.core.errors import InputError
from imputebench.datasets.download import SAME_FILES, find_download

LARGEST_MEMBER = 1 << 28
TIMEOUT = 30  # seconds
# A busy server is asked again when it says so, or else after 0, 2, 4 and up to 120 seconds.
RETRY = Retry(total=8, connect=2, read=2, backoff_factor=1, status_forcelist=(429, 500, 502, 503, 504))

log = logging.getLogger(__name__)


def fetch(name: str, folder: str | Path | None = None, mirror: str | None = None) -> Path:
    """Download what `folder` lacks of a dataset, and return the folder. `mirror` replaces the public address."""
    source, target = find_download(name), Path(folder or f"data/{SAME_FILES.get(name, name)}").expanduser()
    address = (mirror or source.address).rstrip("/")
    if urlsplit(address).scheme not in ("http", "https"):
        raise InputError(f"The mirror {address} is not a web address. Give one that starts with https://.")
    listing = source.listing()
    with requests.Session() as session:
        session.mount(address, HTTPAdapter(max_retries=RETRY))
        for file, checksum in tqdm(listing.items(), desc=name, unit="file", disable=len(listing) == 1):
            path = target / file
            if not path.is_file() or (checksum and _sha256(path) != checksum):
                try:
                    _download(session, f"{address}/{quote(file)}", path, checksum, progress=len(listing) == 1)
                except (OSError, ValueError) as error:
                    raise InputError(
                        f"{address}/{file} could not be fetched: {error}\n"
                        "Repeat the command to go on from here, or name another copy with --mirror."
                    ) from None
            if path.suffix == ".zip":
                _unpack(path)
    return target


def _download(session: requests.Session, address: str, path: Path, checksum: str | None, *, progress: bool) -> None:
    with session.get(address, stream=True, timeout=TIMEOUT) as response, atomic_path(path) as partial:
        response.raise_for_status()
        size = int(response.headers.get("content-length", 0))
        with partial.open("wb") as file, tqdm(total=size, unit="B", unit_scale=True, disable=not progress) as bar:
            for chunk in response.iter_content(1 << 16):
                bar.update(file.write(chunk))
        if checksum and (found := _sha256(partial)) != checksum:
            raise ValueError(f"its SHA256 is {found}, and that of the published file is {checksum}")
        if path.is_file():  # downloads appear whole, so this may be the user's own file
            kept = shutil.copy2(path, path.with_name(f"{path.name}.kept-{_sha256(path)[:6]}"))
            log.warning("%s is not the published file. It is kept as %s.", path, kept)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpack(archive: Path) -> None:
    """Only the last part of a member's name is used, so that nothing can land outside the folder."""
    with zipfile.ZipFile(archive) as content:
        for member, name in _takes(content):
            if member.file_size > LARGEST_MEMBER:
                raise InputError(f"{archive} holds {name}, which is over {LARGEST_MEMBER >> 20} MB. Delete it.")
            if not (target := archive.with_name(name)).exists():
                with atomic_path(target) as partial, content.open(member) as source, partial.open("wb") as copy:
                    shutil.copyfileobj(source, copy)


def _takes(content: zipfile.ZipFile) -> Iterator[tuple[zipfile.ZipInfo, str]]:
    for member in content.infolist():
        name = member.filename.replace("\\", "/").rpartition("/")[2]
        if name.lower().endswith(".bvh") and not name.startswith("."):
            yield member, name
