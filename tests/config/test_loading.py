"""One typo must not silence the house."""

from homeassistant.config import async_hass_config_yaml
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util.yaml import parse_yaml
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.notify_tree.config import async_load_settings

MAIL = "type: smtp, host: 127.0.0.1, sender: home@example.com"


async def problems(hass, text):
    settings = await async_load_settings(hass, parse_yaml(text), MockConfigEntry())
    return [f"{each.path}: {each.message}" for each in settings.problems]


MISTAKES = {
    "chanels: {}": "chanels: unknown key 'chanels'; did you mean 'channels'?",
    "- rules": "notify_tree: must be a mapping",
    "rules: [{to: bob}]": "rules: must be a mapping of names",
    "channels: {m: {type: smpt}}": "channels.m.type: unknown value 'smpt'; did you mean 'smtp'?",
    "channels: {m: {host: x}}": "channels.m.type: is needed",
    "channels: {m: {type: smtp, host: x}}": "channels.m.sender: is needed",
    f"channels: {{m: {{{MAIL}, prot: 1}}}}": "channels.m: unknown key 'prot'; did you mean 'port'?",
    f"channels: {{m: {{{MAIL}, fallback: psh}}}}": "channels.m.fallback: unknown channel 'psh'; did",
    "channels: {push: {fallback: push}}": "channels.push.fallback: must be another channel",
    "people: {bobb: }": "people.bobb: unknown Home Assistant person 'person.bobb'; did you mean 'person.bob'?",
    "people: {bob: {phone: +15555550123}}": "people.bob.phone: YAML read this as a number; put it in quotes",
    "people: {bob: {via: sms}}": "people.bob.via: unknown channel 'sms'",
    "people: {bob: {min_priority: {psh: high}}}": "people.bob.min_priority: unknown channel 'psh'",
    "people: {bob: , rob: {person: person.bob}}": "people.rob: person.bob already has an entry",
    "people: {bob: }\ncontacts: {Bob: }": "contacts.bob: that name is already used under people",
    "contacts: {admins: }": "contacts.admins: 'admins' is the name of an audience",
    "rules: {r: {to: alise}}": "rules.r.to: unknown person 'alise'; did you mean 'alice'?",
    "rules: {r: {to: x@example.com}}": "rules.r.to: unknown person; use one of",
    "rules: {r: {to: '{{ x'}}": "rules.r.to: invalid template",
    "rules: {r: {via: [push, psuh]}}": "rules.r.via.2: unknown channel 'psuh'; did you mean 'push'?",
    "templates: {leak: {title: x}}\nrules: {r: {template: leek}}": "rules.r.template: unknown template 'leek'; did you mean 'leak'?",
    "rules: {r: {match: {type: []}}}": "rules.r.match.type: is an empty list",
    "rules: {r: {match: {condition: {condition: nope}}}}": "rules.r.match.condition",
    "rules: {r: {digest: {min_items: 3}}}": "rules.r.digest: needs exactly one of",
    "rules: {r: {escalate: [{after: 5m}, {after: 2m}]}}": "rules.r.escalate.2.after: comes before",
    "rules: {r: {escalate: {after: 5}}}": "rules.r.escalate.after: a bare number",
    "mqtt: {host: 'mqtt://broker'}": "mqtt.host: must be a host name alone",
    "mqtt: {prefix: a/#}": "mqtt.prefix: must be a topic",
    "cluster: {site: a}": "cluster.key: is needed",
    "cluster: {site: a, key: k, hear: A}": "cluster.hear: lists this site itself",
    "mqtt: off\ncluster: {site: a, key: k}": "cluster: needs MQTT",
    "rules: {r: {match: {condition: {condition: state, entity_id: 5, state: x}}}}": "rules.r.match.condition: has a value of the wrong kind",
    "channels: {a: {type: action, sequence: {action: a.b, target: {entity_id: 5}}}}": "channels.a.sequence",
    f"channels: {{m: {{{MAIL}, password:hunter2}}}}": "channels.m.password: needs a colon and a space",
    "contacts: {gran@example.com: }": "contacts.(an address): a name is at most",
    "keep_days: 0": "keep_days: must be a whole number",
}


async def test_each_mistake_is_named_with_its_cure(hass, home):
    for text, expected in MISTAKES.items():
        [problem] = await problems(hass, text)
        assert problem.startswith(expected), problem


async def test_letter_case_and_one_or_many_make_no_difference(hass, home):
    tidy = """
        channels: {push: {at: [area:hall], min_priority: high, enabled: true}}
        people: {bob: {via: [push]}}
        rules: {leak: {match: {priority: [high]}, via: [push], escalate: [{after: 120s}]}}
        """
    loose = """
        Channels: {Push: {At: area:hall, min_priority: High, enabled: "Yes", fallback: }}
        people: {Bob: {via: PUSH, email: ""}}
        rules: {Leak: {match: {priority: HIGH}, via: Push, escalate: {after: 2 Minutes}}}
        alerts:
        """
    first, second = [
        await async_load_settings(hass, parse_yaml(text), MockConfigEntry())
        for text in (tidy, loose)
    ]
    assert first == second
    assert not first.problems


async def test_an_invalid_entry_does_not_spread_to_those_that_name_it(hass, home):
    text = "channels: {m: {type: smtp}}\ncontacts: {gran: 3}\nrules: {r: {to: gran, via: m}}"
    assert [each.split(".")[0] for each in await problems(hass, text)] == [
        "contacts",
        "channels",
    ]


async def test_at_start_the_rest_runs_and_the_admins_are_told_once(home):
    await home.start(
        {"rules": {"r": {"too": "bob"}}, "channels": {"push": {"att": "home"}}}
    )
    await home.restart()
    assert sorted(home.repairs()) == [
        "invalid_entry:channels.push",
        "invalid_entry:rules.r",
    ]
    [push] = home.pushes()
    assert "rules.r: unknown key 'too'; did you mean 'to'?" in push["message"]
    assert home.told() == ["alice"]
    await home.send("Wet", priority="critical")
    assert home.told() == ["alice", "bob", "carol"]
    await home.reload({})
    assert home.repairs() == {}


async def test_a_person_whose_entry_is_invalid_hears_only_critical(
    home, resend, caplog
):
    bob = {"email": "bob@example.com", "phone": 15555550123}
    await home.start({"channels": {"mail": resend.channel()}, "people": {"bob": bob}})
    await home.send("Bins", priority="high")
    await home.send("Leak", priority="critical")
    assert home.messages("bob") == ["Leak"]
    assert [request.json["subject"] for request in resend.accepted()] == ["Leak"]
    assert "5555550123" not in caplog.text + str(home.repairs())


async def test_reload_refuses_an_invalid_configuration_whole(home):
    await home.start({"rules": {"r": {"to": "bob"}}})
    with pytest.raises(ServiceValidationError, match="did you mean 'carol'"):
        await home.reload({"rules": {"r": {"to": "alice"}, "s": {"to": "karol"}}})
    await home.send("Wet")
    assert home.told() == ["bob"]


async def test_a_reload_loses_nothing_that_waits(home, resend, freezer):
    people = {"bob": {"email": "bob@example.com"}}
    await home.start({"channels": {"mail": resend.channel()}, "people": people})
    resend.fail(500)
    await home.send("Wet")
    await home.reload({"people": people})
    await home.advance(5)
    resend.recover()
    await home.reload({"channels": {"mail": resend.channel()}, "people": people})
    assert len(resend.accepted()) == 1


async def test_packages_add_to_the_section(hass, home, tmp_path):
    await home.start()
    text = """
        homeassistant:
          packages:
            leaks: {notify_tree: {rules: {leak: {to: bob}}}}
        notify_tree: {rules: {door: {to: carol}}}
        """
    (tmp_path / "configuration.yaml").write_text(text)
    hass.config.config_dir = str(tmp_path)
    assert list((await async_hass_config_yaml(hass))["notify_tree"]["rules"]) == [
        "door",
        "leak",
    ]
    await home.call("reload")
    await home.send("Wet")
    assert home.told() == ["bob", "carol"]


async def test_the_only_admin_is_told_that_their_own_entry_was_skipped(home):
    everything = {"digest": {"every": "1h"}}
    await home.start({"people": {"alice": {"emial": "a"}}, "rules": {"r": everything}})
    [message] = home.messages("alice")
    assert "did you mean 'email'" in message


async def test_a_rule_that_names_someone_who_has_left_still_keeps_others_out(
    hass, home
):
    await home.start({"rules": {"meds": {"to": ["alice", "bob"]}}})
    people = hass.data["person"][1]
    await people.async_delete_item(hass.states.get("person.bob").attributes["id"])
    await home.restart()
    await home.send("Pills")
    assert (home.told(), list(home.repairs())) == (
        ["alice"],
        ["dangling_person:rules.meds"],
    )
