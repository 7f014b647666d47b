"""The decision engine: no Home Assistant, no I/O and no clock.

These names are its whole interface. `Engine` takes events and gives decisions, its
`view` answers questions, and the rest are the values that pass in and out.
"""

from .cluster.gossip import REPORTS
from .cluster.peers import PEERS, Peer
from .engine import Engine, Stored
from .followup.answering import Answerer, Verdict
from .home.roster import Roster, comparable_name, destinations, other_names
from .home.tree import NODE_KINDS, Tree, lineage, place_name
from .model.bulletin import Bulletin, Profile, Report
from .model.case import Case
from .model.claims import Claims
from .model.decisions import (
    Addressed,
    Announce,
    Attempt,
    Decision,
    Happening,
    JournalEntry,
    Progress,
    Read,
    Remember,
    Replaced,
)
from .model.delivery import (
    ADMINS_ROUND,
    ALL_CLEAR_ROUND,
    Delivery,
    DeliveryKey,
    DeliveryState,
    Purpose,
    address_of,
    destination_of,
    is_person,
    party_of,
)
from .model.errors import Grounds, Refusal
from .model.facts import FACT_TYPES, Answered, Fact, Resolved
from .model.incidents import (
    CALM,
    MISSING,
    Finding,
    Incident,
    OneOf,
    Patience,
    Threshold,
    as_number,
    comparable,
)
from .model.notification import (
    CONFIGURATION_TYPE,
    DAY,
    HOME,
    HOUR,
    MINUTE,
    Choice,
    Kind,
    Notification,
    Priority,
    Request,
    Text,
)
from .model.outcome import Accepted, Failure, Outcome, Quota
from .model.phrases import say
from .model.plan import Plan
from .model.policy import (
    ANY_CHANNEL,
    EVERY_DAY,
    Audience,
    ChannelPolicy,
    Digest,
    FixedAudience,
    Person,
    QuietHours,
    Reach,
    Rule,
    Step,
    Throttle,
)
from .model.preferences import Preferences, matching_glob
from .model.reasons import Why
from .model.schedule import spoken_time
from .model.words import answer_sentence, own_words, words_of
from .routing.intake import Explanation
from .state.ledger import DEDUP_WINDOW, GENERATED_IDS_KEPT
from .state.settings import PREFERENCES

__all__ = [
    "ADMINS_ROUND",
    "ALL_CLEAR_ROUND",
    "ANY_CHANNEL",
    "CALM",
    "CONFIGURATION_TYPE",
    "DAY",
    "DEDUP_WINDOW",
    "EVERY_DAY",
    "FACT_TYPES",
    "GENERATED_IDS_KEPT",
    "HOME",
    "HOUR",
    "MINUTE",
    "MISSING",
    "NODE_KINDS",
    "PEERS",
    "PREFERENCES",
    "REPORTS",
    "Accepted",
    "Addressed",
    "Announce",
    "Answered",
    "Answerer",
    "Attempt",
    "Audience",
    "Bulletin",
    "Case",
    "ChannelPolicy",
    "Choice",
    "Claims",
    "Decision",
    "Delivery",
    "DeliveryKey",
    "DeliveryState",
    "Digest",
    "Engine",
    "Explanation",
    "Fact",
    "Failure",
    "Finding",
    "FixedAudience",
    "Grounds",
    "Happening",
    "Incident",
    "JournalEntry",
    "Kind",
    "Notification",
    "OneOf",
    "Outcome",
    "Patience",
    "Peer",
    "Person",
    "Plan",
    "Preferences",
    "Priority",
    "Profile",
    "Progress",
    "Purpose",
    "QuietHours",
    "Quota",
    "Reach",
    "Read",
    "Refusal",
    "Remember",
    "Replaced",
    "Report",
    "Request",
    "Resolved",
    "Roster",
    "Rule",
    "Step",
    "Stored",
    "Text",
    "Threshold",
    "Throttle",
    "Tree",
    "Verdict",
    "Why",
    "address_of",
    "answer_sentence",
    "as_number",
    "comparable",
    "comparable_name",
    "destination_of",
    "destinations",
    "is_person",
    "lineage",
    "matching_glob",
    "other_names",
    "own_words",
    "party_of",
    "place_name",
    "say",
    "spoken_time",
    "words_of",
]
