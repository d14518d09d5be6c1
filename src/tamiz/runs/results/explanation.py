"""Why a searched model works and where it fails, all measured on test rows."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Importance:
    """How much worse the test score gets when `inputs` are shuffled together.

    Attributes
    ----------
    inputs : one input, or several that are closely related.
    interval : 95%, widened by Holm's rule for the number of inputs; None with under two blocks.
    clear : whether the interval is above zero and rests on enough independent rows or groups.
    pooled : whether `inputs` are the unrelated remainder of a very wide table.
    """

    inputs: list[str]
    value: float
    interval: list[float] | None
    clear: bool
    pooled: bool = False


@dataclass(frozen=True)
class Effect:
    """The mean prediction with an input set to each of `x`, and its related inputs moving along.

    Attributes
    ----------
    x : numbers, days since 1970 if `dates`, or the codes of `labels`.
    mean : the predicted number, of shape (len(x), 1), or each class's probability.
    """

    input: str
    x: np.ndarray
    mean: np.ndarray
    labels: list[str] | None
    dates: bool


@dataclass(frozen=True)
class Reliance:
    """The inputs that the model relies on, greatest first, and the effects of the leading ones.

    `too_few` says that the `n_rows` test rows hold too few independent ones for any to be clear.
    """

    metric: str
    n_rows: int
    too_few: bool
    importances: list[Importance]
    effects: list[Effect]


@dataclass(frozen=True)
class Curve:
    """Points for one class against the others, and the area under them."""

    label: str
    x: np.ndarray
    y: np.ndarray
    area: float


@dataclass(frozen=True)
class Reliability:
    """In bins of predicted probability: its mean, the share that came true, and the rows."""

    forecast: np.ndarray
    observed: np.ndarray
    rows: np.ndarray


@dataclass(frozen=True)
class ClassFit:
    """How each class fares.

    Attributes
    ----------
    confusion : test rows by observed class (down) and predicted class (across).
    recall, precision : for each class.
    roc, precision_recall : for the positive class of two, or for each of several.
    reliability : of the positive class's probability, or of every class's together.
    """

    confusion: list[list[int]]
    recall: list[float]
    precision: list[float]
    roc: list[Curve]
    precision_recall: list[Curve]
    reliability: Reliability


@dataclass(frozen=True)
class GroupError:
    """`error` is the mean absolute error, or the share of rows put in the wrong class.

    `standard_error` takes the rows as independent. For numbers, `bias` is the mean of predicted
    less observed. For two classes, `missed` of the group's `positives` had no alarm.
    """

    label: str
    rows: int
    error: float
    standard_error: float
    bias: float | None = None
    positives: int | None = None
    missed: int | None = None


@dataclass(frozen=True)
class ErrorsBy:
    """Test errors in each part of a column's range, or for each of its labels.

    A range holds its upper end. Of `batches`, the worst are listed and the others are pooled.
    """

    column: str
    groups: list[GroupError]
    batches: bool = False


@dataclass(frozen=True)
class Residuals:
    """Of predicted less observed: the mean, and the 5% and 95% points.

    `worst_tenth` is the share of the total absolute error that the worst tenth of the rows holds.
    """

    r_squared: float
    bias: float
    low: float
    high: float
    worst_tenth: float


@dataclass(frozen=True)
class Course:
    """A numeric target's mean at some `times`, and each model's mean, NaN before the test."""

    times: np.ndarray
    observed: np.ndarray
    predicted: np.ndarray
    baseline: np.ndarray
    dates: bool


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """All but the choice of what to show comes from test rows, and nothing was chosen by it.

    Attributes
    ----------
    model : the searched model or, over repeated splits, "winner of each split".
    reliance : None if neither validation nor test rows show that model to beat the baseline.
    classes, residuals : whichever suits the target.
    errors_by : for the inputs along which the validation errors differed most, and any batches.
    papers : what to cite for the searched model's methods.
    course : if a numeric target was split by time.
    """

    model: str
    reliance: Reliance | None
    classes: ClassFit | None
    residuals: Residuals | None
    errors_by: list[ErrorsBy]
    papers: list[str]
    course: Course | None = None
