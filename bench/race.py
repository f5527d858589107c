"""The Python entrants of bench/speed.R. It reads one request a line, as tab-separated words, and answers on one line.

Each library gets the same doubles, laid out by row as it likes them. Where it works in single precision, rounding them
is part of its time. Every turn runs in a fork of its own, so that no library's idle threads spin through another's turn,
and one that falls behind can be stopped.
"""

import multiprocessing
import os
import signal
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ckmeans
import faiss
import fastkmeanspp
import mlpack
import numpy as np
import scranpy
import sklearn.cluster
import sklearnex.cluster
import superkmeans
import threadpoolctl
from peers import parse, total

THREADS = int(os.environ["OMP_NUM_THREADS"])

# A quick call is repeated for this many seconds in each turn.
TURN = 0.06


@dataclass
class Job:
    x: np.ndarray
    centers: np.ndarray
    iterations: int


@dataclass
class Entry:
    """The call to time, and how to get the labels from what it returns."""

    call: Callable[[], Any]
    labels: Callable[[Any], np.ndarray] | None = None


def nearest(x: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return faiss.knn(x.astype(np.float32), centers.astype(np.float32), 1)[1].ravel()


def scikit_lloyd(library: Any, dtype: type, algorithm: str, job: Job) -> Entry:
    settings = dict(init=job.centers.astype(dtype), n_init=1, tol=0, max_iter=job.iterations, algorithm=algorithm)
    model = library.KMeans(len(job.centers), **settings)
    return Entry(lambda: model.fit(job.x.astype(dtype, copy=False)), lambda fit: fit.labels_)


def faiss_lloyd(job: Job) -> Entry:
    def train() -> np.ndarray:
        limits = dict(min_points_per_centroid=1, max_points_per_centroid=len(job.x))
        fit = faiss.Kmeans(job.x.shape[1], len(job.centers), niter=job.iterations, **limits)
        fit.train(job.x, init_centroids=job.centers.astype(np.float32))
        return fit.centroids

    return Entry(train, partial(nearest, job.x))


def super_lloyd(quantizer: str, job: Job) -> Entry:
    """It takes no starting centres, and draws its own at random."""
    whole = dict(sampling_fraction=1, max_points_per_cluster=len(job.x), hierarchical=False, early_termination=False)
    settings = dict(quantizer=quantizer, iters=job.iterations, n_threads=THREADS, **whole)
    model = partial(superkmeans.SuperKMeans, *job.centers.shape, **settings)
    return Entry(lambda: model().train(job.x.astype(np.float32)), partial(nearest, job.x))


def highway_lloyd(job: Job) -> Entry:
    model = fastkmeanspp.KMeans(len(job.centers), job.iterations, n_jobs=THREADS)
    model._init_centroids = lambda _: job.centers.astype(np.float32)
    return Entry(lambda: model.fit(job.x), lambda fit: fit.labels_)


def mlpack_lloyd(algorithm: str, job: Job) -> Entry:
    settings = dict(algorithm=algorithm, max_iterations=job.iterations, labels_only=True)
    fit = partial(mlpack.kmeans, len(job.centers), **settings)
    return Entry(lambda: fit(job.x.copy(), initial_centroids=job.centers.copy()), lambda fit: fit["output"].ravel())


def scran_hartigan_wong(job: Job) -> Entry:
    """It takes no starting centres, and draws its own at random."""
    limits = dict(hartigan_wong_iterations=job.iterations, hartigan_wong_quick_transfer_iterations=job.iterations)
    fit = partial(scranpy.cluster_kmeans, job.x.T, len(job.centers), "random", num_threads=THREADS, **limits)
    return Entry(fit, lambda fit: fit["clusters"])


def scikit_predict(library: Any, dtype: type, job: Job) -> Entry:
    centers = job.centers.astype(dtype)
    # Fitting the centres themselves leaves them where they are.
    model = library.KMeans(len(centers), init=centers, n_init=1, max_iter=1).fit(centers.repeat(2, axis=0))
    return Entry(lambda: model.predict(job.x.astype(dtype, copy=False)), lambda labels: labels)


def faiss_predict(job: Job) -> Entry:
    index = faiss.IndexFlatL2(job.x.shape[1])
    index.add(job.centers.astype(np.float32))
    return Entry(lambda: index.search(job.x, 1), lambda found: found[1].ravel())


def highway_predict(job: Job) -> Entry:
    model = fastkmeanspp.KMeans(1, 1, n_jobs=THREADS).fit(job.centers)
    model.cluster_centers_ = job.centers
    return Entry(lambda: model.predict(job.x), lambda labels: labels)


# Our seeding is timed without loading the data, so these get theirs ready too.
def scikit_seed(dtype: type, job: Job) -> Entry:
    return Entry(partial(sklearn.cluster.kmeans_plusplus, job.x.astype(dtype), len(job.centers)))


def highway_seed(job: Job) -> Entry:
    model = fastkmeanspp.KMeans(len(job.centers), n_jobs=THREADS)
    return Entry(partial(model._init_centroids, job.x.astype(np.float32)))


def optimum(job: Job) -> Entry:
    x = job.x.ravel()
    labels = lambda groups: np.searchsorted([group[0] for group in groups[1:]], x, side="right")
    return Entry(partial(ckmeans.ckmeans, x, len(job.centers)), labels)


# The likely winners come first, so that the others can be stopped sooner.
ENTRANTS: dict[str, dict[str, Callable[[Job], Entry]]] = {
    "lloyd": {
        "scikit-learn-intelex, single": partial(scikit_lloyd, sklearnex.cluster, np.float32, "lloyd"),
        "SuperKMeans, 8 bits": partial(super_lloyd, "sq8"),
        "SuperKMeans": partial(super_lloyd, "f32"),
        "fastkmeanspp": highway_lloyd,
        "faiss": faiss_lloyd,
        "scikit-learn, single": partial(scikit_lloyd, sklearn.cluster, np.float32, "lloyd"),
        "scikit-learn elkan, single": partial(scikit_lloyd, sklearn.cluster, np.float32, "elkan"),
        "scikit-learn-intelex": partial(scikit_lloyd, sklearnex.cluster, np.float64, "lloyd"),
        "scikit-learn": partial(scikit_lloyd, sklearn.cluster, np.float64, "lloyd"),
        "scikit-learn elkan": partial(scikit_lloyd, sklearn.cluster, np.float64, "elkan"),
        **{f"mlpack {name}": partial(mlpack_lloyd, name) for name in ("hamerly", "elkan", "pelleg-moore", "dualtree")},
    },
    "predict": {
        "faiss": faiss_predict,
        "fastkmeanspp": highway_predict,
        "scikit-learn-intelex": partial(scikit_predict, sklearnex.cluster, np.float64),
        "scikit-learn-intelex, single": partial(scikit_predict, sklearnex.cluster, np.float32),
        "scikit-learn": partial(scikit_predict, sklearn.cluster, np.float64),
    },
    "seed": {"fastkmeanspp": highway_seed, "scikit-learn, single": partial(scikit_seed, np.float32)},
    "hartigan-wong": {"scranpy": scran_hartigan_wong},
    "optimum": {"ckmeans": optimum},
}


def turn(enter: Callable[[Job], Entry], job: Job, limit: float, wants_total: bool, answer: Any) -> None:
    """Sends the median time of a call and the sum of squares, unless a call takes over `limit` seconds."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # A small job first starts the library's threads.
    few = np.random.default_rng(1).random((200, min(64, job.x.shape[1])))
    enter(Job(few, few[:2].copy(), 1)).call()
    entry, times = enter(job), []
    while sum(times) < TURN or (times[0] < 4 * TURN and len(times) < 2):
        signal.setitimer(signal.ITIMER_REAL, limit)
        start = time.perf_counter()
        result = entry.call()
        times.append(time.perf_counter() - start)
        signal.setitimer(signal.ITIMER_REAL, 0)
    squares = total(job.x, entry.labels(result).astype(int)) if wants_total and entry.labels else "NA"
    answer.send((statistics.median(times[1:] or times), squares))


def timed_in_fork(*arguments: Any) -> tuple[Any, Any]:
    """What `turn` sends. The time is infinite for a call that was stopped, and missing for one that failed."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=turn, args=(*arguments, sender))
    child.start()
    child.join()
    return receiver.recv() if receiver.poll() else ("Inf" if child.exitcode == -signal.SIGALRM else "NA", "NA")


def main() -> None:
    warnings.simplefilter("ignore")
    arrays: dict[str, np.ndarray] = {}
    for line in sys.stdin:
        match line.rstrip("\n").split("\t"):
            case ["load", name, source]:
                arrays[name] = parse(source)
                reply: Any = [name]
            case ["entrants", task]:
                reply = ENTRANTS[task]
            case ["blas"]:
                pools = [pool for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"]
                reply = [f"{pool['filepath'].split('/')[-2]}: {pool.get('architecture')}" for pool in pools]
            case ["time", task, peer, iterations, limit, wants_total]:
                job = Job(arrays["x"], arrays["centers"], int(iterations))
                reply = timed_in_fork(ENTRANTS[task][peer], job, float(limit), wants_total == "TRUE")
        print(*reply, sep="\t", flush=True)


if __name__ == "__main__":
    main()
