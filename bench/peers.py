"""Times other libraries for the smaller R benchmarks: `peers.py TASK name=value ...` prints CSV.

Each library gets the same doubles, laid out by row as it likes them.
"""

import csv
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn import cluster

Row = dict[str, Any]


def timed(run: Callable[[], Any], budget: float = 0.4) -> tuple[float, Any]:
    """The median wall time, and the result. Quick calls are repeated, and slow ones run once."""
    times: list[float] = []
    while not times or (times[0] < 4 * budget and (len(times) < 4 or sum(times) < budget)):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result


def total(x: np.ndarray, labels: np.ndarray) -> float:
    """The within-cluster sum of squares of a partition."""
    parts = np.split(x[np.argsort(labels)], np.cumsum(np.bincount(labels))[:-1])
    return sum(float(np.square(part - part.mean(axis=0)).sum()) for part in parts if len(part))


def quality(x: np.ndarray, k: int, seeds: int) -> Iterator[Row]:
    from bkmeans import BKMeans

    makers = {
        "scikit-learn, ten starts": lambda seed: cluster.KMeans(k, n_init=10, random_state=seed),
        "bkmeans": lambda seed: BKMeans(n_clusters=k, random_state=seed),
    }
    for peer, make in makers.items():
        make(0).fit(x[: 3 * k])
        for seed in range(1, seeds + 1):
            seconds, fit = timed(lambda: make(seed).fit(x), budget=0)
            yield dict(method=peer, seed=seed, seconds=seconds, total=fit.inertia_)


def mini_batch(x: np.ndarray, k: int, seeds: int) -> Iterator[Row]:
    for seed in range(1, seeds + 1):
        seconds, fit = timed(lambda: cluster.MiniBatchKMeans(k, random_state=seed).fit(x), budget=0)
        yield dict(seed=seed, seconds=seconds, total=total(x, fit.labels_))


def sparse(starts: np.ndarray, rows: np.ndarray, values: np.ndarray, height: int, centers: np.ndarray) -> Iterator[Row]:
    from scipy.sparse import csc_matrix

    parts = (values.ravel(), rows.ravel().astype(np.int32), starts.ravel().astype(np.int32))
    x = csc_matrix(parts, shape=(height, len(starts) - 1)).tocsr()
    for algorithm in ("lloyd", "elkan"):
        model = cluster.KMeans(len(centers), init=centers, n_init=1, tol=0, max_iter=1000, algorithm=algorithm)
        seconds, fit = timed(lambda: model.fit(x))
        yield dict(peer=f"scikit-learn {algorithm}", seconds=seconds, total=fit.inertia_)


def silhouette(x: np.ndarray, labels: np.ndarray) -> Iterator[Row]:
    from sklearn.metrics import silhouette_samples

    seconds, widths = timed(lambda: silhouette_samples(x, labels.ravel()))
    yield dict(seconds=seconds, width=widths.mean())


def equal_sizes(x: np.ndarray, k: int) -> Iterator[Row]:
    from k_means_constrained import KMeansConstrained

    for seed in range(3):
        model = KMeansConstrained(k, size_min=len(x) // k, size_max=-(-len(x) // k), n_init=1, random_state=seed)
        seconds, fit = timed(lambda model=model: model.fit(x), budget=0.1)
        yield dict(seconds=seconds, total=total(x, fit.labels_))


def parse(value: str) -> Any:
    """A whole number, or `@COLUMNS:PATH` for a file of doubles in row order."""
    if not value.startswith("@"):
        return int(value)
    columns, path = value[1:].split(":", 1)
    return np.fromfile(path).reshape(-1, int(columns))


def main(tasks: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    arguments = {name: parse(value) for name, value in (argument.split("=", 1) for argument in sys.argv[2:])}
    rows = list(tasks[sys.argv[1]](**arguments))
    writer = csv.DictWriter(sys.stdout, rows[0].keys(), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main(globals())
