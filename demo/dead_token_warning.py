"""A phone's push token stops working, and the admin is warned before any alarm is missed."""

from lab.push_predicates import words
from lab.waiting import wait_for

from .home import DemoHome
from .mismatch import expect

WARNING = "An alarm might not get through"


def play(home: DemoHome) -> None:
    """Invalidate Bob's push token, and run the daily probes now."""
    house = home.house
    with home.by_day():
        before = house.owner.query("notify_tree.check", probe=True)
        broken = [each for each in before["findings"] if each["level"] == "broken"]
        expect("What is broken beforehand", broken, [])
        print("  The safety check finds nothing broken")
        house.relay.clear()
        house.relay.kill_token("bob")
        print("  Bob gets a new phone, and the relay forgets the old one")
        house.owner.query("notify_tree.check", probe=True)
        [warning] = wait_for(lambda: house.pushes("alice"), "the warning")
    expect("The title of Alice's push", warning["title"], WARNING)
    print("  After the daily probe, Alice's phone shows:")
    for line in words(warning).strip().splitlines():
        print(f"    {line}")
    expect("Pushes for Carol", house.pushes("carol"), [])
