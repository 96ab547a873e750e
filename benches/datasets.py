"""NumPy's and pandas's side of `datasets.rs`."""

import sys

import numpy as np
import pandas as pd
from cost import report


def order(count: int) -> None:
    ids: list[str] = []

    def prepare() -> None:
        ids.extend(f"sample_{row * 7_368_787 % count}" for row in range(count))

    def work() -> dict[int, int]:
        by_id = np.argsort(np.array(ids))
        shuffled = by_id.copy()
        np.random.seed(100)
        np.random.shuffle(shuffled)
        return dict(zip(by_id, shuffled, strict=True))

    report(work, lambda index_map: str([int(row) for row, _ in zip(index_map.values(), range(5), strict=False)]), prepare)


def table(path: str) -> None:
    report(lambda: pd.read_csv(path), lambda frame: f"{len(frame)} {frame.iloc[:, 2:].to_numpy('float32').sum(dtype='float64'):.0f}")


if sys.argv[1] == "order":
    order(int(sys.argv[2]))
else:
    table(sys.argv[2])
