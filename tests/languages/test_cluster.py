"""A site that takes a message over words it in the language that its person has there."""

from datetime import UTC, datetime

from custom_components.notify_tree.cluster.signing import BulletinCodec
from custom_components.notify_tree.engine import Profile
from custom_components.notify_tree.phrases import ha_word, say
from tests.engine.world import PUSH, World, person

from .conftest import disguised

WIRE = BulletinCodec("the key")


async def test_a_message_that_is_taken_over_after_a_restart(freezer, home, pseudo):
    cabin = World([person("bob")], [PUSH])
    cabin.provider = lambda _: None
    profile = Profile(site="cabin", instance="other", hear=(), takeover_after=120)
    cabin.engine.join(profile, WIRE.hide, cabin.now)
    # The house has no cover, so Home Assistant has not loaded a cover's words.
    state = ha_word("cover.entity_component._.state.open", "open")
    cabin.raise_(say("alert.state.now", subject="◆", state=state), title="Garage")

    freezer.move_to(datetime.fromtimestamp(cabin.now, UTC))
    await home.start(
        {
            "cluster": {"site": "house", "key": "the key", "hear": "cabin"},
            "people": {"bob": {"language": pseudo}},
        }
    )
    for bulletin in cabin.bulletins:
        received = WIRE.unpack(WIRE.pack(bulletin))
        home.runtime.cluster._link.site.receive(received, cabin.now)
    home.runtime.coordinator.async_decide()
    await home.settle()
    assert home.messages("alice") == ["◆ is open\n(From cabin)"]
    assert home.messages("bob") == []

    await home.restart()
    await home.advance(minutes=4, step=60)

    _site_is_silent, push = home.pushes("bob")
    assert (push["title"], push["message"]) == (
        "Garage",
        f"{disguised('◆ is ')}Geöffnet\n({disguised('From')} cabin)",
    )
