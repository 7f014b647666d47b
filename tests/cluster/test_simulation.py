"""No loss, one final state, and no duplicate without a crash or a split."""

import pytest

from custom_components.notify_tree.engine.cluster.gossip import Gossip
from custom_components.notify_tree.engine.cluster.standby import Standby

from .simulation import Network


@pytest.mark.parametrize("first", range(0, 150, 50))
def test_random_clusters_keep_the_promise(first):
    for seed in range(first, first + 50):
        Network(seed).run().check()


@pytest.mark.parametrize("seed", [4342, 8511])
def test_two_sites_whose_steps_reached_one_person_say_once_who_answered(seed):
    Network(seed).run().check()


def test_a_waiting_fallback_follows_its_renamed_channel():
    Network(225).run().check()


@pytest.mark.parametrize(
    ("part", "method", "broken", "finding"),
    [
        (Standby, "_owner", lambda *_: None, "a needless duplicate"),
        (Standby, "_owner", lambda *_: "nobody", "a message was lost"),
        (
            Gossip,
            "_send_again",
            lambda *_: None,
            "a site never heard|the sites disagree",
        ),
    ],
)
def test_the_simulation_finds_faults(monkeypatch, part, method, broken, finding):
    monkeypatch.setattr(part, method, broken)
    with pytest.raises(AssertionError, match=finding):
        [Network(seed).run().check() for seed in range(50)]
