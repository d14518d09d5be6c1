"""Time each resampler against imbalanced-learn's, through `fit_resample` on one core.

The peers get the same numbers of neighbours. A method that imbalanced-learn lacks is timed
against its nearest relative there, and the line says so.
"""

import time
from collections.abc import Iterator

from imblearn import combine, over_sampling, under_sampling
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

import tamiz

SIZES = (1_500, 15_000, 150_000)
PEERS = {
    "ros": over_sampling.RandomOverSampler(random_state=0),
    "smote": over_sampling.SMOTE(random_state=0),
    "adasyn": over_sampling.ADASYN(random_state=0),
    "borderline-smote": over_sampling.BorderlineSMOTE(m_neighbors=3, random_state=0),
    "smote-enn": combine.SMOTEENN(random_state=0),
    "smote-tl": combine.SMOTETomek(random_state=0),
    "rus": under_sampling.RandomUnderSampler(random_state=0),
    "tl": under_sampling.TomekLinks(),
    "ncl": under_sampling.NeighbourhoodCleaningRule(),
    "oss": under_sampling.OneSidedSelection(random_state=0),
    "cnn": under_sampling.CondensedNearestNeighbour(random_state=0),
}
RELATIVES = {
    "adoms": "adasyn",
    "ahc": "adasyn",
    "safe-level-smote": "adasyn",
    "smote-rsb": "smote-enn",
    "spider": "ncl",
    "spider2": "ncl",
    "cnn-tl": "oss",
    "cpm": "oss",
    "sbc": "oss",
}


def seconds(sampler, X, y):
    """The least CPU time of up to five runs, or of as many as start within half a second."""
    times = []
    while len(times) < 5 and sum(times) < 0.5:
        with threadpool_limits(1):
            start = time.process_time()
            sampler.fit_resample(X, y)
            times.append(time.process_time() - start)
    return min(times)


def peer_of(name, n_rows):
    # imbalanced-learn's CNN refits after every row that it keeps, which takes hours on large sets.
    if name == "cnn" and n_rows > SIZES[0]:
        return "oss"
    return RELATIVES.get(name, name)


def measure(quick: bool) -> Iterator[dict]:
    """One line for each resampler and size. `quick` runs the smallest size only."""
    for n_rows in SIZES[:1] if quick else SIZES:
        X, y = make_classification(n_rows, 16, n_informative=8, weights=[0.9], random_state=0)
        peer_seconds = {}
        for name in [*PEERS, *RELATIVES]:
            sampler, peer = tamiz.make(name, random_state=0), peer_of(name, n_rows)
            sampler.fit_resample(X[:300], y[:300])  # loads the kernels
            if peer not in peer_seconds:
                peer_seconds[peer] = seconds(PEERS[peer], X, y)
            relative = "" if peer == name else " (nearest relative)"
            yield {
                "work": f"{name}, {n_rows:,} rows",
                "peer": f"imbalanced-learn {type(PEERS[peer]).__name__}{relative}",
                "tamiz_seconds": seconds(sampler, X, y),
                "peer_seconds": peer_seconds[peer],
                "tamiz_score": None,
                "peer_score": None,
            }
