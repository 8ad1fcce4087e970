"""Applies the fixes that findings carry, auditing again until nothing is left to fix."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ctx_audit.engine.results import Audit, ContextReport
from ctx_audit.model import Finding, Kind
from ctx_audit.rewrite.edits import CannotPatch, Edit
from ctx_audit.rewrite.patching import patched

_MOST_PASSES = 20
_REWRITABLE = {Kind.PROMPT, Kind.TOOLS, Kind.REQUEST}


@dataclass
class Repair:
    before: Audit
    after: Audit
    originals: dict[str, bytes] = field(default_factory=dict)
    drafts: dict[str, bytes] = field(default_factory=dict)  # the new content of each changed file; nothing is written
    applied: list[Finding] = field(default_factory=list)
    unsafe: list[Finding] = field(default_factory=list)  # left because unsafe fixes were not asked for
    declined: list[Finding] = field(default_factory=list)  # left because the edit would do more than it says

    def changed_contexts(self) -> Iterator[tuple[ContextReport, ContextReport]]:
        earlier = {(context.name, context.paths): context for context in self.before.contexts}
        repaired = {finding.context for finding in self.applied}
        for after in self.after.contexts:
            before = earlier.get((after.name, after.paths))
            if before and (after.name in repaired or after.budget.total != before.budget.total):
                yield before, after


def repair(audit: Callable[[Mapping[str, bytes]], Audit], unsafe: bool, joined: Sequence[Collection[str]]) -> Repair:
    """`audit` runs the audit with the given contents in place of those on disk.

    `joined` has the absolute paths of each context that the config names, whether or not it is audited.
    """
    first = audit({})
    result = Repair(first, first)
    for _ in range(_MOST_PASSES):
        files = _Files(result.after, joined)
        wanted = [finding for finding in files.fixable() if unsafe or _is_safe(finding)]
        if not _apply([finding for finding in wanted if files.may_edit(finding, result.drafts)], result):
            break
        result.after = audit(result.drafts)
    for finding in _Files(result.after, joined).fixable():
        (result.declined if unsafe or _is_safe(finding) else result.unsafe).append(finding)
    return result


class _Files:
    """Which contexts of one audit use each file."""

    def __init__(self, audit: Audit, joined: Sequence[Collection[str]]) -> None:
        self._findings = audit.findings
        self._users: defaultdict[str, list[ContextReport]] = defaultdict(list)
        self._groups: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
        for context in audit.contexts:
            for path in context.paths:
                self._users[path].append(context)
        for group in (*map(frozenset, joined), *(_absolute(context.paths) for context in audit.contexts)):
            for path in group:
                self._groups[path].add(group)

    def fixable(self) -> Iterator[Finding]:
        for finding in self._findings:
            paths = _edited_by(finding)
            kinds = {context.kind for path in paths for context in self._users[path]}
            if kinds and kinds <= _REWRITABLE and "<stdin>" not in paths:
                yield finding

    def may_edit(self, finding: Finding, drafts: Mapping[str, bytes]) -> bool:
        paths = _edited_by(finding)
        # A tool that one prompt forbids may be needed by another that shares the list.
        grounds = _absolute([*paths, *(at.origin.path for at in finding.locations)])
        holds_for_all = all(grounds <= group for path in _absolute(paths) for group in self._groups[path])
        # A file that another one names is read from disk, so its offsets go stale once it has a draft.
        is_current = all(_reads_directly(user, path) for path in paths & drafts.keys() for user in self._users[path])
        return is_current and (holds_for_all or _is_safe(finding))


def _is_safe(finding: Finding) -> bool:
    return bool(finding.fix and finding.fix.safe)


def _edited_by(finding: Finding) -> set[str]:
    return {edit.origin.path for edit in finding.fix.edits} if finding.fix else set()


def _absolute(paths: Iterable[str]) -> frozenset[str]:
    return frozenset(map(os.path.abspath, paths))


def _reads_directly(context: ContextReport, path: str) -> bool:
    return path == context.paths[0] or (
        context.format == "prompt" and path == context.paths[-1] and bool(context.tools)
    )


def _apply(findings: Sequence[Finding], result: Repair) -> bool:
    """Applies as many as go together. The rest wait for the next pass, which places them anew."""
    current = dict(result.drafts)
    accepted: list[Finding] = []
    batches = [list(findings)] if findings else []
    while batches:
        batch = batches.pop()
        try:
            result.drafts |= _drafts([*accepted, *batch], current, result.originals)
        except CannotPatch:
            if len(batch) > 1:
                batches += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        else:
            accepted += batch
    changed = result.drafts != current and any(
        draft != current.get(path, result.originals[path]) for path, draft in result.drafts.items()
    )
    result.drafts = {path: draft for path, draft in result.drafts.items() if draft != result.originals[path]}
    result.applied += accepted if changed else []
    return changed


def _drafts(findings: Sequence[Finding], current: Mapping[str, bytes], originals: dict[str, bytes]) -> dict[str, bytes]:
    edits: defaultdict[str, list[Edit]] = defaultdict(list)
    for finding in findings:
        for edit in finding.fix.edits if finding.fix else ():
            edits[edit.origin.path].append(edit)
    originals |= {path: Path(path).read_bytes() for path in edits.keys() - originals.keys()}
    return {path: patched(path, current.get(path, originals[path]), each) for path, each in edits.items()}
