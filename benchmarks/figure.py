"""A benchmark's result, and how it is printed."""

from collections.abc import Sequence
from dataclasses import dataclass

MS = 1000


@dataclass(frozen=True)
class Figure:
    """A measured value, and the most that it should be."""

    name: str
    value: float
    unit: str
    target: float | None = None
    detail: str = ""

    @property
    def missed(self) -> bool:
        """Whether it is over its target."""
        return self.target is not None and self.value > self.target

    def __str__(self) -> str:
        """Return a row of the report."""
        row = self.row(f"{self.value:.2f}", missed=self.missed)
        return f"{row}\n    {self.detail}" if self.detail else row

    def row(self, value: str, *, missed: bool) -> str:
        """Return the name, a value as text, the target and the verdict."""
        row = f"{self.name:<58}{value:>18} {self.unit:<3}"
        if self.target is None:
            return row
        verdict = "MISSED" if missed else "met"
        return f"{row} target {f'{self.target:g} {self.unit}':<7} {verdict}"

    @staticmethod
    def range_of(runs: Sequence[Figure]) -> str:
        """Return the row of a figure over several runs. A miss in any run is a miss."""
        values = [each.value for each in runs]
        span = f"{min(values):.2f} to {max(values):.2f}"
        return runs[0].row(span, missed=any(each.missed for each in runs))
