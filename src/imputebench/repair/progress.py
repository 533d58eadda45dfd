"""The progress bar of a repair, which shows once a step has taken a second."""

from tqdm import tqdm


def progress_bar(label: str, total: int, shown: bool) -> tqdm:
    return tqdm(total=total, desc=label, disable=not shown, delay=1, leave=False, mininterval=0.5)
