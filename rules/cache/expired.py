from collections.abc import Iterator

from ctx_audit.lint.cache.replayed import SMALL_SAVING, causes, loss_finding, replay_of
from ctx_audit.measure.cache.losses import net_saving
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

    The rule weighs the two on the log itself: where the longer lifetime would save under 5% of the cost, the finding
    is a note. A pause that outlasts even the longer lifetime has no remedy, and is not reported.

    Bad:

        09:00 cache_control: {type: ephemeral}
        09:12 cache_control: {type: ephemeral}

    Good:

        09:00 cache_control: {type: ephemeral, ttl: 1h}
        09:12 cache_control: {type: ephemeral, ttl: 1h}
    """
    for cause in causes(facts, Fault.EXPIRED):
        saving, cost = net_saving(facts.shared(replay_of), cause)
        rules = cache_rules(facts.model)
        how = f" with {rules.long_lifetime_by}" if rules and rules.long_lifetime_by else ""
        if saving < 0:
            remedy = f"keep the lifetime, since a longer one would cost {dollars(-saving)} more on this log"
        else:
            net = f"; on this log that saves {dollars(saving)}, dearer writes included" if saving else ""
            remedy = f"ask for the longer lifetime{how}{net}"
        yield loss_finding(cause, facts, remedy, Severity.NOTE if saving < SMALL_SAVING * cost else None)
