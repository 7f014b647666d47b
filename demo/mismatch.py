"""The check that each scene of the demo uses, and the error that it raises."""


class Mismatch(Exception):
    """What happened is not what should have."""


def expect(what: str, found: object, wanted: object) -> None:
    """Raise a Mismatch, unless what was found is what was wanted."""
    if found != wanted:
        raise Mismatch(f"{what}: {found!r} in place of {wanted!r}")
