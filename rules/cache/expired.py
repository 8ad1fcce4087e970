from collections.abc import Iterator

from ctx_audit.lint.cache.replayed import causes, loss_finding, replay_of
from ctx_audit.measure.cache.losses import cost_of, repaired
from ctx_audit.measure.cache.results import Fault
from ctx_audit.plugin import Context, Facts, Finding, Severity, rule
from ctx_audit.providers.caching import cache_rules
from ctx_audit.wording import dollars


@rule("cache/expired")
def expired(context: Context, facts: Facts) -> Iterator[Finding]:
    """Calls are further apart than the cache lasts, so an unchanged prefix is written again.

    An entry lives for some minutes after its last use, counted from the start of the request. People who answer
    slowly, long tool runs and scheduled jobs all outlast that. A longer lifetime can be asked for, at a higher price
    for every write.

    The rule weighs the two on the log itself: where the longer lifetime would cost more than it saves, the finding
    is a note. A pause that outlasts even the longer lifetime has no remedy, and is not reported.

    Bad:

        09:00 cache_control: {type: ephemeral}
        09:12 cache_control: {type: ephemeral}

    Good:

        09:00 cache_control: {type: ephemeral, ttl: 1h}
        09:12 cache_control: {type: ephemeral, ttl: 1h}
    """
    for cause in causes(facts, Fault.EXPIRED):
        replay, rules = facts.shared(replay_of), cache_rules(facts.model)
        others = {other.key for other in replay.causes} - {cause.key}
        short, long = (
            cost_of([repaired(row, keys) for row in replay.rows], replay.models) or 0
            for keys in (others, others | {cause.key})
        )
        if long > short:
            remedy = f"keep the lifetime, since a longer one would cost {dollars(long - short)} more on this log"
            yield loss_finding(cause, facts, remedy, Severity.NOTE)
        else:
            how = f" with {rules.long_lifetime_by}" if rules and rules.long_lifetime_by else ""
            net = f"; after dearer writes that saves {dollars(short - long)} on this log" if short > long else ""
            yield loss_finding(cause, facts, f"ask for the longer lifetime{how}{net}")
