"""Prepares notification records for the panel, singly or in pages."""

from typing import Final

from ..engine import HOME, State
from ..phrases import beginning
from ..reporting.records import Record
from ..runtime import Runtime

PAGE_SIZE: Final = 30
# An extra row tells whether there is another page.
PAGE_LIMIT: Final = PAGE_SIZE + 1
_BRIEF_LENGTH: Final = 500


def shown(runtime: Runtime, record: Record) -> Record:
    """Return a record with a link to its image, and without its possibly private payload."""
    image = record["image"] and runtime.snapshots.url(record["uid"], record["image"])
    members = [
        each | {"name": missing_name(runtime, each["source"], each["message"])}
        for each in record.get("members", ())
    ]
    kept = {key: record[key] for key in record.keys() - {"payload"}}
    return kept | {"image": image, "members": members}


def missing_name(runtime: Runtime, source: str, text: str) -> str | None:
    """Return the name of a member's sensor or device, unless its text says it already."""
    if source == HOME or source.startswith(("area:", "floor:", "label:", "site:")):
        return None
    tree = runtime.coordinator.directory.tree
    devices = (node for node in tree.parents(source) if node.startswith("device:"))
    is_said = any(tree.name(node) in text for node in (source, *devices))
    return None if is_said else tree.name(source)


def brief(record: Record) -> Record:
    """Return a record with no more of its text than a list has room for."""
    return record | {
        key: record[key] and beginning(record[key], _BRIEF_LENGTH)
        for key in ("title", "message")
    }


def open_uids(entry: Record) -> list[str]:
    """Return the uids of a group's open members, or else the entry's own uid."""
    members = [each["uid"] for each in entry["members"] if each["state"] == State.OPEN]
    return members or [entry["uid"]]


def page(runtime: Runtime, records: list[Record], search: str | None) -> Record:
    """Return a page, from the records that were read with `PAGE_LIMIT`."""
    return {
        "notifications": [_row(record) for record in records[:PAGE_SIZE]],
        "more": len(records) > PAGE_SIZE,
        "partial": bool(search) and runtime.coordinator.database.indexing,
    }


def _row(record: Record) -> Record:
    """Return a record without its group's members, who may be a thousand."""
    return {key: value for key, value in brief(record).items() if key != "members"}
