"""Holiday mode: while the household is away, others hear of threats to the house."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Holiday:
    """When a holiday ends, and who covers it. The field names are a stored format."""

    # By the steady clock, so that a wrong wall clock cannot end it.
    until: float
    # The keys of people, or the names of audiences.
    cover: tuple[str, ...]
