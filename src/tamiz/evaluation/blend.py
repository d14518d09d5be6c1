"""Greedy selection of models to average, with replacement (Caruana et al. 2004)."""

import numpy as np

from tamiz.methods.calibration import rare_first
lazy from tamiz.evaluation.metrics import Truth

POOL, ROUNDS = 16, 12
# The choice is repeated hundreds of times, and a dozen weights need no more rows than this.
_MOST_ROWS = 3000
_FEW_RARE_ROWS, _WORTH_OF_EVEN_SHARES = 200, 50


def class_scores(confidence: np.ndarray, n_classes: int) -> np.ndarray:
    """Confidences with a last axis for the class. Of two, only the positive one's is stored."""
    return np.stack([1 - confidence, confidence], axis=-1) if n_classes == 2 else confidence


def tilted(scores: np.ndarray, tilts: np.ndarray) -> np.ndarray:
    """Each model's probabilities, of shape (n_rows, n_classes), at other class shares."""
    scores = scores * tilts[:, None].astype(scores.dtype)
    return scores / np.maximum(scores @ np.ones((tilts.shape[1], 1), scores.dtype), 1e-30)


def spans_magnitudes(y: np.ndarray) -> bool:
    """Whether a target is always positive, and its large values are many times its small ones."""
    small, large = np.quantile(y, [0.05, 0.95])
    return bool(y.min() > 0 and large > 50 * small)


class Blender:
    """Finds a blend under any weighting of the rows.

    Numbers are blended for the least absolute or squared error, as the metric asks. Classes are
    blended for the least squared error of their probabilities, which is far steadier than a count
    of hits.

    Parameters
    ----------
    balanced : bool array of shape (n_models,)
        Which models' probabilities are as if all classes were equally common.
    allowed : the positions of the models that may be members.

    Attributes
    ----------
    tilts : array of shape (n_models, n_classes)
        Factors that bring every model to the class shares that suit the metric: the real ones for
        accuracy, and otherwise equal ones.
    """

    def __init__(
        self,
        metric: str,
        truth: Truth,
        predictions: np.ndarray,
        confidences: np.ndarray,
        balanced: np.ndarray,
        allowed: np.ndarray,
    ) -> None:
        n_classes = truth.n_classes
        self._class = truth.y if n_classes else np.zeros(len(truth.y), int)
        self._evenly = metric != "accuracy"
        self._absolute = metric in ("mae", "rae", "within_tolerance")
        self._rows = np.sort(rare_first(self._class, _MOST_ROWS, 0))
        y = truth.y[self._rows]
        if n_classes:
            sizes = np.maximum(np.bincount(truth.y, minlength=n_classes), 1)
            self.tilts = (sizes / sizes.sum()) ** (balanced[:, None] - float(self._evenly))
            scores = tilted(class_scores(confidences[:, self._rows], n_classes), self.tilts)
            # Of two classes, one says it all.
            errors = (scores - (y[:, None] == np.arange(n_classes)))[..., int(n_classes == 2) :]
        else:
            self.tilts = np.empty((len(predictions), 0))
            scale = np.ptp(y) or 1.0
            if spans_magnitudes(y):
                # Or the few largest rows alone would decide, and the small ones be far out.
                typical = np.median(predictions[np.ix_(allowed, self._rows)], axis=0)
                scale = np.sqrt(scale * typical.clip(np.quantile(y, 0.05)))
            errors = ((predictions[:, self._rows] - y) / scale)[..., None]
        self._errors = errors.clip(-1e6, 1e6).astype(np.float32)
        self._losses = (np.abs(self._errors) if self._absolute else self._errors**2).sum(axis=2)
        first = {self._losses[m].tobytes(): m for m in allowed[::-1]}
        self._distinct = np.sort(list(first.values()))
        self._losses = self._losses[self._distinct]
        # A few rare rows cannot say which of several strong models is best, so each gets a part.
        n_rare = int(np.bincount(self._class).min())
        few = n_classes == 2 and len(allowed) < len(predictions) and n_rare < _FEW_RARE_ROWS
        self._evenly_shared = _WORTH_OF_EVEN_SHARES / max(n_rare, 1) if few else 0.0

    def select(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The members, heaviest first, and their weights."""
        weight = self._weight_of_sample(weight)
        pool = self._distinct[np.argsort(self._losses @ weight, kind="stable")[:POOL]]
        used = np.flatnonzero(weight)
        errors = self._errors[pool].take(used, axis=1)
        errors *= (weight if self._absolute else np.sqrt(weight))[used, None]
        errors = errors.reshape(len(pool), -1)
        products = None if self._absolute else errors @ errors.T
        counts, total = np.zeros(len(pool)), np.zeros(errors.shape[1], np.float32)
        best, least = counts.copy(), np.inf
        for size in range(1, ROUNDS + 1):
            if products is None:
                losses = np.abs(total + errors).sum(axis=1)
            else:
                shared = products @ counts
                losses = np.sqrt(np.maximum(counts @ shared + 2 * shared + products.diagonal(), 0))
            pick = losses.argmin()
            counts[pick] += 1
            total += errors[pick]
            if losses[pick] / size < least * (1 - 1e-5):
                best, least = counts.copy(), losses[pick] / size
        best = best + self._evenly_shared * best.mean()
        order = np.argsort(-best, kind="stable")[: np.count_nonzero(best)]
        return pool[order], best[order]

    def _weight_of_sample(self, weight: np.ndarray) -> np.ndarray:
        """The sample's weights, with each class given the same total or its real one."""
        code, sampled = self._class[self._rows], weight[self._rows]
        wanted = 1.0 if self._evenly else np.bincount(self._class, weight)[code]
        return (sampled * wanted / np.maximum(np.bincount(code, sampled), 1)[code]).astype("f")
