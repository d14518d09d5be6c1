"""What a method declares about itself, for studies to plan with."""

import math
import re
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

TWO_CLASSES, SEVERAL_CLASSES, NUMBERS = "two classes", "several classes", "numbers"
CLASSES = (TWO_CLASSES, SEVERAL_CLASSES)


def target_kind(n_classes: int) -> str:
    """The kind of a target with so many classes; 0 stands for numbers."""
    return NUMBERS if not n_classes else TWO_CLASSES if n_classes == 2 else SEVERAL_CLASSES


class Size(NamedTuple):
    """What a running time depends on.

    `n_one_hot` counts each label as a column, and `rare_share` is that of the smallest class.
    """

    n_rows: int
    n_columns: int
    n_one_hot: int
    n_classes: int
    missing_share: float
    rare_share: float

    def balanced(self, way: str) -> Size:
        """With two classes made equal by adding rows ("over") or removing them ("under")."""
        each = 1 - self.rare_share if way == "over" else max(self.rare_share, 0.05)
        return self._replace(n_rows=max(round(2 * each * self.n_rows), 1), rare_share=0.5)


class Aim(NamedTuple):
    """What a study's metric asks of a method.

    Attributes
    ----------
    balanced : bool
        Whether every class counts the same, however rare.
    absolute : bool
        Whether an error counts by its size, and not by its square.
    """

    balanced: bool
    absolute: bool


class Cost(NamedTuple):
    """A rough running time, from a table's size alone so that it is the same on every machine.

    Attributes
    ----------
    fixed, linear, quadratic : float
        Seconds for a fit, for a million cells, and for a billion (pair of rows × column).
    one_hot : float
        What each further label of a column costs, as a share of a column.
    per_class : bool
        Whether a model is fitted for each class.
    splits_rows : bool
        Whether it grows C4.5's trees, in which a row with a hole goes down both branches.
    most_rows : int, optional
        The size of the sample that is drawn from a larger table.
    """

    fixed: float
    linear: float
    quadratic: float = 0.0
    one_hot: float = 0.0
    per_class: bool = False
    splits_rows: bool = False
    most_rows: int | None = None

    def seconds(self, size: Size) -> float:
        n_rows, linear = min(size.n_rows, self.most_rows or size.n_rows), self.linear
        if self.per_class:
            linear *= max(1, size.n_classes / 2)
        if self.splits_rows:
            linear *= (1 + min(size.missing_share, 0.15)) ** (1.5 * math.log2(n_rows))
            # Larger trees are deeper, and no longer fit in the processor's cache.
            linear *= max(n_rows / 10_000, 1) ** 0.4
        cells = n_rows * (size.n_columns + self.one_hot * (size.n_one_hot - size.n_columns))
        return self.fixed + linear * cells / 1e6 + self.quadratic * cells * n_rows / 1e9


class Traits:
    """Every method inherits these, and sets those that differ.

    Attributes
    ----------
    paper : str
        What to cite: the References of the class's docstring, one to a line.
    cost : Cost
    balances : "over" or "under", optional
        For a resampler, whether it ends with about equal classes by adding or removing rows.
    plans : tuple of str
        The kinds of target whose default plan has the method as it is, besides the grid of
        resamplers and imbalance-aware classifiers. See also `portfolio`.
    log_target : bool
        Whether a default plan also fits it to the logarithm of a skewed target.
    any_classes : bool
        False for a method that takes exactly two classes.
    tuned : bool
        Whether, for two classes, a study sets its threshold on validation rows.
    ensemble : bool
        Whether a report sets it beside the readable tree, to show what reading costs.
    same_as : str, optional
        A method with the same predictions on two classes, so that a study fits only that one.
    """

    paper: ClassVar[str] = ""
    cost: ClassVar[Cost] = Cost(0.005, 1.0)
    balances: ClassVar[str | None] = None
    plans: ClassVar[tuple[str, ...]] = ()
    log_target: ClassVar[bool] = False
    any_classes: ClassVar[bool] = True
    tuned: ClassVar[bool] = False
    ensemble: ClassVar[bool] = False
    same_as: ClassVar[str | None] = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if found := re.search(r"References\s+-+\n(.*?)(\n\n|\Z)", cls.__doc__ or "", re.DOTALL):
            # A reference may run over several lines, and ends with its year.
            cls.paper = re.sub(r"(\d{4}\.) ", r"\1\n", " ".join(found[1].split()))

    @classmethod
    def portfolio(cls, aim: Aim) -> list[dict[str, object]]:
        """The parameters of each cell that the method adds to a table's default plan."""
        return []

    @classmethod
    def seconds(cls, size: Size, parameters: Mapping[str, object]) -> float:
        """The estimated time of one fit. Override it where a parameter matters."""
        return cls.cost.seconds(size)
