"""A cell: one preparation and one method, with their parameters."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

from tamiz.core.stored import stored
from tamiz.methods.names import look_up

# The names of the models that are not cells.
LAST = "last value"
OWN_LAST, OWN_USUAL = "batch's last value", "batch's usual value"
PROCEDURE = "winner of each split"


@stored("spec")
@dataclass(frozen=True)
class Spec:
    """A name from the table of names, and the parameters that differ from its defaults."""

    name: str
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.parameters.items())

    @cached_property
    def label(self) -> str:
        return f"{self.name}({self.settings})" if self.parameters else self.name


@stored("cell")
@dataclass(frozen=True)
class Cell:
    """`steps` run in order before `method`. With `tuned`, validation rows set the threshold.

    In a study that splits by time, every cell starts with the same `calendar` step, which is
    therefore no part of its name.
    """

    steps: tuple[Spec, ...]
    method: Spec
    tuned: bool = False
    calendar: Spec | None = None

    @property
    def all_steps(self) -> tuple[Spec, ...]:
        return (self.calendar, *self.steps) if self.calendar else self.steps

    @property
    def time_columns(self) -> list[str]:
        """The inputs that the `calendar` step reads."""
        if not self.calendar:
            return []
        given = self.calendar.parameters
        return list(given["parts"].values()) if "parts" in given else [given["time"]]

    @property
    def preparation(self) -> str:
        return "+".join(step.name for step in self.steps) or "none"

    @cached_property
    def preparation_label(self) -> str:
        return "+".join(step.label for step in self.steps) or "none"

    @property
    def parameters(self) -> str:
        steps = [f"{step.name}: {step.settings}" for step in self.steps if step.parameters]
        return "; ".join(filter(None, [*steps, self.method.settings]))

    @cached_property
    def name(self) -> str:
        # A bare "constant" is the baseline's name.
        if not self.steps and self.method.label != "constant":
            return self.method.label
        return f"{self.preparation_label} + {self.method.label}"


Grid = dict[str, dict[str, list[Any]]]


def expand(name: str, grid: Grid) -> list[Spec]:
    """One spec for each combination of the values that `grid` lists for this name."""
    name = look_up(name).name
    axes = grid.get(name, {})
    return [Spec(name, dict(zip(axes, values, strict=True))) for values in product(*axes.values())]


def expand_chain(chain: str, grid: Grid) -> list[tuple[Spec, ...]]:
    """Likewise for steps joined by plus signs, as in "log+trim"."""
    names = [name for name in chain.split("+") if look_up(name).name != "none"]
    return list(product(*(expand(name, grid) for name in names)))


def derive_seed(*key: object) -> int:
    """A seed that depends only on its key, and so not on the order or place of the work."""
    return int.from_bytes(hashlib.sha256(repr(key).encode()).digest()[:4], "big") >> 1
