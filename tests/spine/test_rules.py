"""Rules, templates, throttles and quiet hours, as a household writes them."""

import pytest

EVERYBODY = ["alice", "bob", "carol"]


@pytest.mark.parametrize(
    ("to", "told"),
    [
        ("scope", ["alice", "bob"]),
        ("Everyone", EVERYBODY),
        ("admins", ["alice"]),
        ("present", ["bob"]),
        ("away", ["alice"]),
        (["person.carol", "Bob"], ["bob", "carol"]),
        ("{{ payload.who }}", ["carol"]),
        ("{{ ['admins', payload.phone] }}", ["alice", "carol"]),
        ("{{ payload.phone }}", ["carol"]),
        ("{{ payload.stranger }}", []),
    ],
)
async def test_audiences(hass, home, to, told):
    carol = {"at": "floor:basement", "phone": "+1 555 555-0123"}
    await home.start({"people": {"carol": carol}, "rules": {"r": {"to": to}}})
    for name, state in (("alice", "not_home"), ("bob", "home"), ("carol", "home")):
        attributes = hass.states.get(f"person.{name}").attributes
        hass.states.async_set(f"person.{name}", state, attributes)
    payload = {"who": "carol", "phone": "+15555550123", "stranger": "x@example.com"}
    await home.send("Something", payload=payload)
    assert home.told() == told


async def test_pending_is_whoever_has_something_unanswered(home):
    await home.start({"rules": {"r": {"match": {"type": "nag"}, "to": "pending"}}})
    await home.send("Bins?", to="bob", ack=True)
    home.told()
    await home.send("Please answer", type="nag")
    assert home.told() == ["bob"]


async def test_conditions_see_the_notification_and_the_home(hass, home):
    await home.start(
        """
        rules:
          big:
            match:
              condition:
                - "{{ payload.litres > 5 }}"
                - {condition: state, entity_id: input_boolean.away, state: "on"}
            to: bob
        """
    )
    for away, litres, told in (
        ("on", 9, ["bob"]),
        ("on", 1, EVERYBODY),
        ("off", 9, EVERYBODY),
    ):
        hass.states.async_set("input_boolean.away", away)
        await home.send("Wet", payload={"litres": litres})
        assert home.told() == told


async def test_a_condition_that_errors_matches_an_alarm_and_keeps_the_rest_to_the_admins(
    home,
):
    await home.start(
        {"rules": {"r": {"match": {"condition": "{{ 1 / 0 }}"}, "to": "bob"}}}
    )
    await home.send("Wet")
    assert home.told() == ["alice"]
    await home.send("Wet", priority="critical")
    assert home.told() == ["bob"]
    assert list(home.repairs()) == ["condition_failed:r"]


async def test_a_rule_that_is_off_claims_all_but_critical(home):
    await home.start({"rules": {"r": {"enabled": False, "to": "bob"}}})
    await home.send("Wet")
    assert (home.told(), len(await home.inbox("bob"))) == ([], 1)
    await home.send("Wet", priority="critical")
    assert home.told() == EVERYBODY


async def test_several_rules_give_one_message(home):
    await home.start(
        """
        templates:
          first: {message: "First for {{ person.name }}"}
          second: {message: Second}
        rules:
          a: {to: bob, digest: {every: 1h}}
          b: {to: bob, template: first, priority: low}
          c: {to: bob, template: second, priority: high}
        """
    )
    await home.send("Wet")
    [push] = home.pushes()
    assert (push["message"], push["data"]["priority"]) == ("First for Bob", "high")


async def test_values_stay_text_in_a_template(home, resend):
    template = {"message": "{{ payload.name }}", "html": "<i>{{ payload.name }}</i>"}
    await home.start(
        {
            "channels": {"mail": resend.channel()},
            "people": {"bob": {"email": "bob@example.com"}},
            "templates": {"t": template},
            "rules": {"r": {"template": "t", "via": "mail"}},
        }
    )
    await home.send("Wet", payload={"name": "<b>{{ 7*7 }}"})
    [mail] = resend.accepted()
    assert mail.json["text"] == "<b>{{ 7*7 }}"
    assert "<i>&lt;b&gt;{{ 7*7 }}</i>" in mail.json["html"]


async def test_a_template_that_fails_sends_the_plain_text(home):
    template = {"message": "{{ payload.a.b }}"}
    await home.start({"templates": {"t": template}, "rules": {"r": {"template": "t"}}})
    await home.send("Plain", to="bob")
    assert list(home.repairs()) == ["template_failed:t"]
    await home.send("Plain", to="bob", payload={"a": {"b": "Fancy"}})
    assert (home.messages(), home.repairs()) == (["Plain", "Fancy"], {})


async def test_a_digest_has_items_and_a_count_and_survives_a_reload(home, freezer):
    freezer.move_to("2027-01-04T12:00:00Z")
    config = """
        templates:
          list: {message: "{{ count }}: {{ items | map(attribute='message') | join(', ') }}"}
        rules:
          chores: {to: admins, template: list, digest: {daily: "09:00", min_items: 3}}
        """
    await home.start(config)
    await home.send("A")
    await home.send("B")
    await home.advance(hours=24, step=3600)
    assert home.pushes() == []
    await home.reload(config)
    await home.send("C")
    await home.restart()
    await home.advance(hours=21)
    assert (home.messages(), home.told()) == (["3: A, B, C"], ["alice"])


async def test_a_throttle_skips_pushes_but_not_the_inbox(home, freezer):
    config = {"rules": {"motion": {"to": "bob", "throttle": {"max_per_hour": 5}}}}
    await home.start(config)
    for _ in range(10):
        await home.send("Motion")
        await home.reload(config)
    inbox = await home.inbox("bob")
    assert (len(home.pushes()), len(inbox)) == (5, 10)
    assert inbox[0]["deliveries"][0]["reason"] == (
        "Throttled by the rule motion (at most 5 an hour)"
    )
    await home.advance(hours=1)
    await home.send("Motion")
    assert home.messages()[-1] == "Motion\n(5 skipped since the last message)"


async def test_quiet_hours_hold_a_question_with_its_buttons(home, freezer):
    freezer.move_to("2027-01-04T23:00:00Z")
    await home.start("people: {bob: {quiet_hours: {from: 22:00, to: 07:00}}}")
    await home.send("Bins out?", to="bob", answers=["Yes", "No"])
    await home.send("Leak", to="bob", priority="critical")
    assert home.messages() == ["Leak"]
    await home.restart(down_for=8 * 3600 - 1)
    assert len(home.pushes()) == 1
    await home.advance(1)
    push = home.pushes()[1]
    assert push["message"] == "Bins out?\n(Happened at 23:00)"
    assert [button["title"] for button in push["data"]["actions"]][:2] == ["Yes", "No"]


async def test_the_last_pushes_of_the_day_are_kept_for_what_matters(home, freezer):
    await home.start()
    home.relay.report_quota(460)
    await home.send("First", to="bob")
    await home.send("Normal", to="bob")
    reason = (await home.history())[0]["deliveries"][0]["reason"]
    await home.send("Critical", to="bob", priority="critical")
    assert home.messages("bob") == ["First", "Critical"]
    assert reason == "The phone's last 50 pushes today are kept for high and critical"


async def test_a_rules_shared_channel_does_not_take_a_named_message(home, slack):
    rules = {"all": {"via": ["push", "slack"]}}
    await home.start({"channels": {"slack": slack.channel()}, "rules": rules})
    await home.send("Private", to="bob")
    assert (home.told(), slack.requests) == (["bob"], [])
    await home.send("Public")
    assert len(slack.requests) == 1


async def test_an_empty_audience_has_a_reason(home):
    rule = {"match": {"type": "meds, pills"}, "to": "{{ payload.get('who', '') }}"}
    await home.start({"rules": {"r": rule}})
    await home.send(type="pills")
    [delivery] = (await home.history())[0]["deliveries"]
    assert delivery["reason"] == "Nobody is in its audience"
