"""Breaks cycles in `suppressed_by`, in which the alerts would all silence each other."""

from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from ..phrases import say
from .alerts import AlertSettings
from .settings import ConfigProblem


def break_cycles(
    alerts: Mapping[str, AlertSettings], problems: list[ConfigProblem]
) -> dict[str, AlertSettings]:
    """Return the alerts with `suppressed_by` cleared in each cycle, and append to `problems`."""
    mended = dict(alerts)
    while cycle := _find_cycle(mended):
        for key in dict.fromkeys(cycle):
            alert = mended[key]
            mended[key] = replace(
                alert, options=replace(alert.options, suppressed_by=())
            )
            problems.append(
                ConfigProblem(
                    f"alerts.{key}.suppressed_by",
                    say("invalid.circle", alerts=" > ".join(cycle)),
                )
            )
    return mended


def _find_cycle(alerts: Mapping[str, AlertSettings]) -> list[str]:
    graph = {key: alert.options.suppressed_by for key, alert in alerts.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
