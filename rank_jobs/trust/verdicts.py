"""What the user's verdict does to a judgement."""

import msgspec

from rank_jobs.reasons import ground
from rank_jobs.trust.records import Judgement


def overruled(judgement: Judgement, verdict: str | None) -> Judgement:
    """The judgement as the user's verdict leaves it."""
    plain = Judgement(host_rank=judgement.host_rank, cited_by=judgement.cited_by, verdict=verdict, weight=1.0)
    if verdict == "allow":
        return plain
    if verdict == "block":
        why = ground("blocked")
        blocked = {"spam_signals": ["blocked"], "spam_reasons": [why.text], "grounds": [why]}
        return msgspec.structs.replace(
            plain, spam_score=1.0, is_spam=True, weight=0.0, hidden=True, **blocked
        )
    if verdict == "remove":
        return Judgement(verdict=verdict, weight=0.0, hidden=True)
    return judgement
