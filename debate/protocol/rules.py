"""The one place where a run's or a ranking's protocol is turned into its rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from debate.protocol import evidence
from debate.protocol.debate import Debate
from debate.protocol.errors import InputError
from debate.protocol.evidence import Citation, Evidence
from debate.protocol.position import Turn
from debate.protocol.request import StoredRequest
from debate.protocol.result import Result
from debate.protocol.snapshot import Document, Snapshot
from debate.protocol.spec import Spec, with_leads
from debate.protocol.v1 import disputes, scoring, verdict
from debate.protocol.v2 import examination, quotes
from debate.protocol.v2 import verdict as verdict_by_defects

# New runs begin under this one.
LATEST = 2


@dataclass(frozen=True)
class Rules:
    check_quote: Callable[[Citation, Mapping[str, Document]], Evidence]
    # The spec with the findings that are put to the judges.
    with_leads: Callable[[StoredRequest, Snapshot, Spec], Spec]
    # None are owed once the debate is over.
    next_turns: Callable[[StoredRequest, Snapshot, Debate], list[Turn]]
    # The last argument says what stopped the debate, if anything did.
    conclude: Callable[[StoredRequest, Snapshot, Debate, Sequence[str]], Result]
    # For a ranking: the lowest and highest score that a criterion could end with.
    reach: scoring.Reach


PROTOCOLS = {
    1: Rules(
        check_quote=evidence.check,
        with_leads=lambda _, snapshot, spec: with_leads(spec, snapshot.findings),
        next_turns=lambda request, _, debate: disputes.next_turns(debate, request.rounds),
        conclude=verdict.conclude,
        reach=scoring.reach,
    ),
    2: Rules(
        check_quote=quotes.check,
        with_leads=examination.with_leads,
        next_turns=examination.next_turns,
        conclude=verdict_by_defects.conclude,
        reach=verdict_by_defects.reach,
    ),
}


def rules_of(protocol: int) -> Rules:
    if protocol not in PROTOCOLS:
        raise InputError(
            f"This was judged under protocol {protocol}, which this release does not know; upgrade it."
        )
    return PROTOCOLS[protocol]
