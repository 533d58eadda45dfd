"""Where each public dataset is, and on what terms."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from imputebench.core.errors import InputError

RAW = "https://raw.githubusercontent.com"
Listing = Callable[[], dict[str, str | None]]


@dataclass(frozen=True)
class Download:
    """Files under one address, with their SHA-256 where it is known. A zip file is unpacked to its BVH files.

    The address is pinned to a commit or a release, so that its content stays put.
    """

    address: str
    listing: Listing
    terms: str


def checksums(name: str) -> Listing:
    """The files in `checksums/<name>.txt`, which is as `sha256sum` prints it."""

    def listing() -> dict[str, str | None]:
        lines = (files("imputebench.datasets") / "checksums" / f"{name}.txt").read_text("utf-8").splitlines()
        return {file: checksum for checksum, file in (line.split(maxsplit=1) for line in lines)}

    return listing


DOWNLOADS = {
    "hugadb": Download(
        f"{RAW}/ShounoLab/BDMD-VMF/659d4c37ff62146f1220cf26c021fba58fb05d91/data/Data/",
        checksums("hugadb"),
        "No licence is stated. Cite Chereshnev and Kertész-Farkas, AIST 2017.",
    ),
    "uci_dsa": Download(
        f"{RAW}/faris0007/Daily-and-Sports-Activity-Detection/a224f057b1c4f232c1c66e48df1311e6b5444b6b/data/",
        checksums("uci_dsa"),
        "Quoted as CC BY 4.0. Cite Altun, Barshan and Tunçel, Pattern Recognition 2010.",
    ),
    "mtw_activities": Download(
        f"{RAW}/simonperneel/MAI-Thesis-HAR/8b835b36536a6bd93aa7a597b37e5ec59ee41bd0/Data/Exported/",
        checksums("mtw_activities"),
        "No licence is stated. Credit S. Perneel's thesis, KU Leuven.",
    ),
    "accad": Download(
        f"{RAW}/JONGGON/DeepHumanPrediction/2e131b4b365e6f565c7ed8075a61f2b3c7b2d53a/"
        "DeepHumanPrediction/Code/Master_Thesis/Dataset/c3d/",
        checksums("accad"),
        "Quoted as CC BY 3.0. Credit ACCAD, The Ohio State University.",
    ),
    "ui_prmd": Download(
        f"{RAW}/niemasd/UI-PRMD-Analysis/2c5bf130697b4dd7c6aafc1e75f5cb4b60f651c3/data/Segmented%20Movements/",
        checksums("ui_prmd"),
        "Public domain (PDDL). Cite Vakanski, Jun, Paul and Baker, Data 2018.",
    ),
    "cmu": Download(
        "https://github.com/jvcleave/MessCharacterCreatorApp/releases/download/cmu-bvh-2010-v1/",
        lambda: {"cmu-bvh-01-09.zip": "8822d96dac5694cb5df35e017fa7df174a051249d48d70d6732a7b68953016d9"},
        "Free to use, not to resell. Credit mocap.cs.cmu.edu, NSF EIA-0196217, and B. Hahne's conversion.",
    ),
    "edinburgh": Download(
        f"{RAW}/Shimingyi/COMP3360_Data_Driven_Animation/ef24ca529df28d7a260336cb34cce8c352053979/"
        "assignment_2/data/edin_locomotion/",
        checksums("edinburgh"),
        "For academic use. Cite Holden, Saito and Komura 2016.",
    ),
    "delacruz_clips": Download(
        f"{RAW}/vladimirdlc/UniversalMotion/e761b869c31326a37e617af2d64ad2b105664609/data/decoding/",
        lambda: dict.fromkeys(["144_21.bvh", "b0041_kicking.bvh", "gorilla_run.bvh", "gorilla_run_asymmetric.bvh"]),
        "The clips of Table 5.3 in de la Cruz (2020), from CMU and Edinburgh and under their terms.",
    ),
}
SAME_FILES = {"cmu_imu": "cmu", "edinburgh_imu": "edinburgh"}


def find_download(name: str) -> Download:
    source = DOWNLOADS.get(SAME_FILES.get(name, name))
    if source is None:
        raise InputError(f"There is no download called {name}. Use one of {', '.join([*DOWNLOADS, *SAME_FILES])}.")
    return source
