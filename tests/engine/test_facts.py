"""Facts merge in any order, and a delivery keeps to its table of states."""

from dataclasses import replace
from functools import reduce
from itertools import product
from random import Random

import pytest

from custom_components.notify_tree.engine import Answered, DeliveryState, Resolved, Text
from custom_components.notify_tree.engine.model.facts import NO_FACTS, Facts

from .world import World, person

FACTS = [
    *(
        Answered(uid="u", at=at, name=name, way="push", choice=choice)
        for at, name, choice in product(range(3), ("Ann", "Ben"), (None, "yes"))
    ),
    *(
        Resolved(uid="u", at=at, all_clear=text)
        for at, text in product(range(3), (None, Text(None, "Dry")))
    ),
]


def test_every_order_and_repetition_gives_the_same_standing():
    random = Random(1)
    for _ in range(1000):
        facts = random.sample(FACTS, random.randint(1, 6))
        shuffled = facts + random.choices(facts, k=3)
        random.shuffle(shuffled)

        merged = reduce(Facts.merged, facts, NO_FACTS)

        assert reduce(Facts.merged, shuffled, NO_FACTS) == merged
        answers = [fact.at for fact in facts if isinstance(fact, Answered)]
        assert (merged.answer and merged.answer.at) == min(answers, default=None)
        assert not merged.open


ALLOWED = {
    "waiting": "waiting carried ringing held sent handed_over failed skipped",
    "carried": "waiting carried held sent handed_over failed skipped",
    "ringing": "waiting ringing held sent handed_over failed skipped",
    "held": "held waiting carried skipped",
    "failed": "waiting carried",
    "sent": "failed carried",
}


@pytest.mark.parametrize(("before", "after"), list(product(DeliveryState, repeat=2)))
def test_a_delivery_moves_only_as_its_table_allows(before, after):
    delivery = replace(World([person("ann")]).raise_().deliveries[0], state=before)

    if after in ALLOWED.get(before, "").split():
        assert delivery.moved(after, 0).state is after
    else:
        with pytest.raises(ValueError, match="cannot become"):
            delivery.moved(after, 0)
