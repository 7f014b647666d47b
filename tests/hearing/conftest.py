from tests.promise.conftest import fleet, night  # noqa: F401

EVERYBODY = ["alice", "bob", "carol"]
SMOKE = {"alerts": {"smoke": {"preset": "smoke", "to": "bob"}}}
