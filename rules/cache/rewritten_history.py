from collections.abc import Iterator

from ctx_audit.lint.cache.exposed import window_findings
from ctx_audit.lint.cache.replayed import causes, loss_finding
from ctx_audit.measure.cache.results import Fault
from ctx_audit.plugin import Context, Facts, Finding, rule

_REMEDIES = {
    "window": "let the history grow, then drop many turns at once",
    "result": "shorten a result before it is first sent, or clear many old ones at once",
    "media": "drop old images in batches, not one on each call",
    "thinking": "send each reply back as it came",
    "inserted": "append it behind the newest turn, and leave it there",
    "ids": "keep the ids that the calls were first sent with",
    "spacing": "store each message as it was sent, and send that again",
}


@rule("cache/rewritten-history")
def rewritten_history(context: Context, facts: Facts) -> Iterator[Finding]:
    """Turns that were already sent are edited or dropped, so the turns behind them miss the cache.

    A history is cached only while it is append-only. A window that keeps the last few turns changes its first
    message on every call, and pays for all the others again; so does trimming one old tool result each turn.

    A deliberate compaction is left alone: one that the log records, or a cut of a tenth or more of the history that
    is not repeated on the next call. So are a retry, a branch, and a note that only the newest message carries.

    In code, a slice of the history that every call takes is a warning where a cache mark follows it, and a note
    elsewhere.

    Bad:

        messages = history[-10:]

    Good:

        if len(history) > 40:
            history = history[-10:]
    """
    for cause in causes(facts, Fault.REWRITTEN):
        yield loss_finding(
            cause, facts, _REMEDIES.get(cause.first.kind, "append a correction, and leave earlier turns")
        )
    yield from window_findings(context, facts)
