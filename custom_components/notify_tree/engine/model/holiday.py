"""While the household is away, others are told of what threatens the house."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Holiday:
    """Its field names are stored."""

    # By the wall clock, since it is a date in a calendar.
    until: float
    # The keys of people, or the names of audiences.
    cover: tuple[str, ...]
