"""The decision engine: no Home Assistant, no I/O and no clock.

These names are its whole interface. `Engine` takes events and gives decisions, its
`view` answers questions, and the rest are the values that pass in and out.
"""

from .cluster.gossip import REPORTS
from .cluster.peers import PEERS, Peer
from .engine import Engine, Stored
from .followup.answering import Answerer, Verdict
from .followup.problems import ENDED_PROBLEMS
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
    Fault,
    Happening,
    Inquiry,
    JournalEntry,
    Progress,
    Read,
    Redated,
    Remember,
    Renamed,
    Replaced,
)
from .model.delivery import (
    ADMINS_ROUND,
    ALL_CLEAR_ROUND,
    FIRST_ROUND,
    PENDING,
    SENDING,
    Cause,
    Delivery,
    DeliveryKey,
    DeliveryState,
    Purpose,
    RoundKind,
    address_of,
    destination_of,
    is_person,
    party_of,
)
from .model.errors import Grounds, Refusal
from .model.facts import FACT_TYPES, Answered, Bystander, Fact, LeftOut, Resolved, State
from .model.groups import words_of_members
from .model.holds import HoldKind
from .model.notification import (
    ANSWER_FAILED_TYPE,
    CONFIGURATION_TYPE,
    DAY,
    HOME,
    HOUR,
    MINUTE,
    SYSTEM,
    Actor,
    ActorKind,
    AlertOptions,
    Choice,
    Grouping,
    Kind,
    Medium,
    Notification,
    Priority,
    Request,
    Text,
)
from .model.outcome import Accepted, Arrived, Failure, Outcome, Quota, Receipt
from .model.plan import Plan
from .model.policy import (
    ADMINS,
    ANY_CHANNEL,
    EVERY_DAY,
    NOBODY_LEFT,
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
from .model.problem import Problem
from .model.reasons import Reason, Why
from .model.schedule import spoken_time
from .model.silence import LONGEST_CRITICAL_SILENCE, LONGEST_SILENCE, Silence
from .model.trail import Mark
from .model.words import answer_sentence, item_words, own_words, spoken_for, words_of
from .preview import Preview, foresee
from .routing.intake import ALARM_REPEAT, Ruling
from .state.ledger import DEDUP_WINDOW, GENERATED_IDS_KEPT
from .state.memory import TROUBLES
from .state.overrides import PREFERENCES, REHEARSALS, RULES_OFF, SILENCES
from .view import View

__all__ = [
    "ADMINS",
    "ADMINS_ROUND",
    "ALARM_REPEAT",
    "ALL_CLEAR_ROUND",
    "ANSWER_FAILED_TYPE",
    "ANY_CHANNEL",
    "CONFIGURATION_TYPE",
    "DAY",
    "DEDUP_WINDOW",
    "ENDED_PROBLEMS",
    "EVERY_DAY",
    "FACT_TYPES",
    "FIRST_ROUND",
    "GENERATED_IDS_KEPT",
    "HOME",
    "HOUR",
    "LONGEST_CRITICAL_SILENCE",
    "LONGEST_SILENCE",
    "MINUTE",
    "NOBODY_LEFT",
    "NODE_KINDS",
    "PEERS",
    "PENDING",
    "PREFERENCES",
    "REHEARSALS",
    "REPORTS",
    "RULES_OFF",
    "SENDING",
    "SILENCES",
    "SYSTEM",
    "TROUBLES",
    "Accepted",
    "Actor",
    "ActorKind",
    "Addressed",
    "AlertOptions",
    "Announce",
    "Answered",
    "Answerer",
    "Arrived",
    "Attempt",
    "Audience",
    "Bulletin",
    "Bystander",
    "Case",
    "Cause",
    "ChannelPolicy",
    "Choice",
    "Claims",
    "Decision",
    "Delivery",
    "DeliveryKey",
    "DeliveryState",
    "Digest",
    "Engine",
    "Fact",
    "Failure",
    "Fault",
    "FixedAudience",
    "Grounds",
    "Grouping",
    "Happening",
    "HoldKind",
    "Inquiry",
    "JournalEntry",
    "Kind",
    "LeftOut",
    "Mark",
    "Medium",
    "Notification",
    "Outcome",
    "Peer",
    "Person",
    "Plan",
    "Preferences",
    "Preview",
    "Priority",
    "Problem",
    "Profile",
    "Progress",
    "Purpose",
    "QuietHours",
    "Quota",
    "Reach",
    "Read",
    "Reason",
    "Receipt",
    "Redated",
    "Refusal",
    "Remember",
    "Renamed",
    "Replaced",
    "Report",
    "Request",
    "Resolved",
    "Roster",
    "RoundKind",
    "Rule",
    "Ruling",
    "Silence",
    "State",
    "Step",
    "Stored",
    "Text",
    "Throttle",
    "Tree",
    "Verdict",
    "View",
    "Why",
    "address_of",
    "answer_sentence",
    "comparable_name",
    "destination_of",
    "destinations",
    "foresee",
    "is_person",
    "item_words",
    "lineage",
    "matching_glob",
    "other_names",
    "own_words",
    "party_of",
    "place_name",
    "spoken_for",
    "spoken_time",
    "words_of",
    "words_of_members",
]
