"""The tree of places, as the engine asks about it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, Protocol

from ..model.notification import HOME

NODE_KINDS: Final = ("floor", "area", "label", "device", "site")


class Tree(Protocol):
    """Nodes are `home`, `<kind>:<id>` and entity ids."""

    def locate(self, written: str) -> str:
        """Return the node written by id or name, or raise Refusal."""

    def parents(self, node: str) -> Sequence[str]:
        """Return the nodes directly above; with none, it is under `home`."""

    def name(self, node: str) -> str:
        """Return what people call a node."""


def lineage(tree: Tree, node: str) -> dict[str, int]:
    """Return a node and all above it, nearest first, each with its distance."""
    distances: dict[str, int] = {}
    level, distance = [node] if node != HOME else [], 0
    while level:
        distances.update(dict.fromkeys(level, distance))
        level = [
            parent
            for child in level
            for parent in tree.parents(child)
            if parent not in distances and parent != HOME
        ]
        distance += 1
    # Home is always the farthest node, even though a label sits directly under it.
    distances[HOME] = distance
    return distances


def nearest(nodes: Iterable[str], distances: Mapping[str, int]) -> int | None:
    """Return the distance to the nearest of some nodes, if any is in a lineage."""
    return min((distances[node] for node in nodes if node in distances), default=None)


def place_name(tree: Tree, path: Sequence[str]) -> str | None:
    """Return the name of the area on a path, or else of its floor or site."""
    for kind in ("area:", "floor:", "site:"):
        for node in path:
            if node.startswith(kind):
                return tree.name(node)
    return None
