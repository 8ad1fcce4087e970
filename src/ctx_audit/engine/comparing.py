"""Compares two audits: what each context gained and lost, and which findings are new or fixed."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ctx_audit.engine.baseline import is_worse
from ctx_audit.engine.locating import located
from ctx_audit.engine.ranking import in_order, ranked
from ctx_audit.engine.results import Audit, Comparison, ContextChange, ContextReport
from ctx_audit.engine.suppression import Sieve
from ctx_audit.lint.change import Change, Snapshot
from ctx_audit.lint.facts import Facts
from ctx_audit.lint.running import run_rules
from ctx_audit.lint.selection import selected_rules
from ctx_audit.model import Context, Finding, Location
from ctx_audit.settings import Settings


def snapshot(_context: Context, facts: Facts) -> Snapshot:
    """The probe that both audits are run with."""
    call = facts.largest_call
    return Snapshot(call.origin, facts.meter_of(call).model, facts.budget, tuple(call.blocks))


def compared(
    base: Audit, head: Audit, pairs: Mapping[str, ContextReport], renames: Mapping[str, str], settings: Settings
) -> Audit:
    """The head's audit with only the findings that the change brings. `pairs` is as `counterparts` gives it."""
    paired = {report.name for report in pairs.values()}
    sides = [(pairs.get(report.name), report) for report in head.contexts]
    changes = [_change(*side) for side in (*sides, *((old, None) for old in base.contexts if old.name not in paired))]
    old = _as_if_today(base, head, pairs, renames, settings)
    new, fixed = _new_and_fixed(old, head.findings)
    of_change = _run_change_rules(changes, head, settings)
    return replace(
        head,
        findings=in_order([*new, *of_change.findings]),
        errors=head.errors + of_change.errors,
        comparison=Comparison(changes, fixed, len(head.findings) - len(new)),
    )


def _change(base: ContextReport | None, head: ContextReport | None) -> ContextChange:
    either = head or base
    assert either
    change = Change(either.name, base.detail if base else None, head.detail if head else None)
    marker = Finding("", "", [Location(change.divergence.origin)] if change.divergence else [])
    return ContextChange(change, base, head, next(iter(located([marker], {})[0].locations), None))


def _as_if_today(
    base: Audit, head: Audit, pairs: Mapping[str, ContextReport], renames: Mapping[str, str], settings: Settings
) -> list[Finding]:
    """The base's findings, with the fingerprints that they would have under today's names."""
    today = {pairs[report.name].name: report for report in head.contexts if report.name in pairs}
    moves = dict(renames)
    for report in base.contexts:
        paths = today[report.name].paths if report.name in today else ()
        gone, come = [p for p in report.paths if p not in paths], [p for p in paths if p not in report.paths]
        for old, new in zip(gone, come, strict=False):
            if not os.path.exists(old):
                moves.setdefault(os.path.abspath(old), new)
    contexts = [
        replace(report, paths=now.paths, label=now.label) if (now := today.get(report.name)) else report
        for report in base.contexts
    ]
    return ranked(replace(base, contexts=contexts), settings.root, lambda path: moves.get(os.path.abspath(path), path))


def _new_and_fixed(base: list[Finding], head: list[Finding]) -> tuple[list[Finding], list[Finding]]:
    old = {finding.fingerprint: finding for finding in base}
    new: list[Finding] = []
    strays: list[Finding] = []
    for finding in head:
        if (then := old.pop(finding.fingerprint, None)) is None:
            strays.append(finding)
        elif is_worse(finding, then.severity, then.tokens):
            new.append(finding)
    # A fault that moved word for word into another file is neither.
    gone, come = Counter(map(_wording, old.values())), Counter(map(_wording, strays))
    return new + _beyond(strays, gone), _beyond(list(old.values()), come)


def _wording(finding: Finding) -> tuple[str, ...]:
    return finding.rule, finding.severity, finding.message, *(at.place.excerpt for at in finding.locations[:1])


def _beyond(findings: list[Finding], explained: Counter[tuple[str, ...]]) -> list[Finding]:
    rest = []
    for finding in findings:
        explained[_wording(finding)] -= 1
        rest += [finding] if explained[_wording(finding)] < 0 else []
    return rest


def _run_change_rules(changes: list[ContextChange], head: Audit, settings: Settings) -> Audit:
    rules = [rule for rule in selected_rules(settings) if rule.subject == "change"]
    entries = {named.name: named for named in settings.contexts}
    audit = Audit(contexts=head.contexts)
    for one in changes:
        scoped = settings.within(entries.get(one.report.entry))
        findings, problems = run_rules(rules, one.change, scoped, scoped, one.report.paths[0])
        audit.add(Audit(findings=[replace(finding, context=one.report.name) for finding in findings], errors=problems))
    audit.findings = located(audit.findings, {})
    audit.findings = ranked(audit, settings.root)
    return Sieve(settings).sifted(audit)
