"""Properties of the pure policy, over seeded random stories."""

from random import Random

from custom_components.notify_tree.alerts.debounce import (
    NO_INCIDENT,
    Debounce,
    Incident,
)
from custom_components.notify_tree.problem_states import Assessment


def test_an_incident_turns_only_on_data_that_has_long_said_so():
    random, turns = Random(7), 0
    for _ in range(200):
        patience = Debounce(random.choice([0, 3, 10]), random.choice([0, 4]))
        incident, now, contrary = NO_INCIDENT, 0, []
        for _ in range(60):
            now += random.randint(0, 3)
            finding = random.choice(list(Assessment))
            raised = incident.uid is not None
            known = finding is not Assessment.UNKNOWN
            if known:
                agrees = (finding is Assessment.PROBLEM) == raised
                contrary = [] if agrees else [*contrary, now]
            wait = patience.clear_after if raised else patience.raise_after
            expected = known and bool(contrary) and now - contrary[0] >= wait

            incident, due = patience.follow(incident, finding, now)

            assert (due is not None and due <= now) == expected
            if expected:
                incident, contrary = NO_INCIDENT if raised else Incident("uid"), []
                turns += 1
    assert turns > 500
