"""`imputebench fetch`."""

import argparse

DATASETS = "a public dataset that `train --help` lists, such as hugadb, or delacruz_clips (those of Table 5.3)"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "imputebench fetch",
        description="Download a public dataset. Files that are already there and intact are kept.",
    )
    parser.add_argument("dataset", metavar="DATASET", help=DATASETS)
    parser.add_argument("-o", "--out", metavar="DIR", help="the dataset's folder (default: data/DATASET)")
    parser.add_argument("--mirror", metavar="URL", help="another address with the same files")
    options = parser.parse_args(arguments)

    from imputebench.datasets.download import find_download
    from imputebench.datasets.fetch import fetch

    folder = fetch(options.dataset, options.out, options.mirror)
    print(f"{options.dataset} is in {folder}. {find_download(options.dataset).terms}")
    return 0
