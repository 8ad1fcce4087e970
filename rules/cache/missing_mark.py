from collections.abc import Iterator

from ctx_audit.lint.cache.lone import Lone, lone_request, mark_fix
from ctx_audit.lint.cache.replayed import causes, loss_finding
from ctx_audit.measure.cache.results import Fault
from ctx_audit.plugin import Api, Context, Facts, Finding, Location, Role, Severity, rule
from ctx_audit.providers.caching import Storage, cache_rules


@rule("cache/missing-mark", specificity=1)
def missing_mark(context: Context, facts: Facts, *, unmarked_tokens: int = 2000) -> Iterator[Finding]:
    """Text that every call repeats is not closed by a cache mark, so it is paid for in full each time.

    Some providers cache nothing unless the request asks for it, and store entries only at marks. Mark the end of the
    stable instructions, and in a conversation the end of the newest turn as well.

    A prefix below the model's minimum is left alone, and so are models that cache on their own. Where some marks
    are set, the repeated text behind the last one is a warning from `unmarked_tokens` in one call, and a note below.

    Bad:

        "system": "(3,000 tokens of policy)"

    Good:

        "system": [{"type": "text", "text": "(3,000 tokens of policy)", "cache_control": {"type": "ephemeral"}}]
    """
    for cause in causes(facts, Fault.MISSING_MARK):
        rules = cache_rules(facts.model)
        mark = f"a {rules.mark} mark" if rules and rules.mark else "a cache mark"
        if cause.first.kind == "none":
            yield loss_finding(cause, facts, f"put {mark} on the last stable block, and one on the newest turn")
        else:
            severity = Severity.NOTE if cause.worst < unmarked_tokens else None
            remedy = f"put {mark} on the last block that the next call repeats, and move it on with each turn"
            yield loss_finding(cause, facts, remedy, severity)
    if lone := facts.shared(lone_request):
        yield from _in_one_request(lone, facts)


def _in_one_request(lone: Lone, facts: Facts) -> Iterator[Finding]:
    call, rules, marks = lone.call, lone.rules, lone.marks
    if call.usage and (call.usage.cache_read or call.usage.cache_write) and not marks:
        return  # a gateway added marks
    answered = any(block.role is Role.ASSISTANT for block in call.history)
    position, tokens = lone.stable, lone.stable_tokens
    if tokens < rules.minimum and answered and position == len(call.head):
        position, tokens = len(lone.blocks), facts.meter.prefix(call, len(lone.blocks))
    unmarked = tokens - (facts.meter.prefix(call, marks[-1].position) if marks else 0)
    if unmarked < rules.minimum or (rules.marks_the_end(call) and (answered or marks)):
        return
    if marks:
        # Text behind a marked instruction may be there because it changes.
        message, is_sure = "stable instructions follow the last cache mark", marks[-1].position <= len(call.tools)
    elif rules.marks_the_end(call):
        message, is_sure = "only the end of the request is stored, so a call with another question reads nothing", False
    else:
        is_native = call.api in (Api.ANTHROPIC, Api.BEDROCK) or rules.storage is not Storage.MARKS
        message, is_sure = "the request has no cache mark, so nothing is cached", is_native
    saving = (facts.model.input_cost(unmarked) or 0) * (1 - facts.model.cache_read)
    yield Finding(
        message=message,
        help=f"put a {rules.mark} mark on the last stable block",
        locations=[Location(lone.blocks[position - 1].origin, "the stable text ends with this block")],
        severity=Severity.WARNING if is_sure else Severity.NOTE,
        tokens=unmarked,
        stake=f"{unmarked:,} tokens are paid for in full whenever they are repeated{facts.priced(saving)}",
        cost=saving,
        key="marks",
        cause="cache:marks",
        fix=mark_fix(lone, facts, position),
    )
