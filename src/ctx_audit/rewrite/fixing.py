"""Applies the fixes that findings carry, auditing again until nothing is left to fix."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ctx_audit.engine.results import Audit, ContextReport
from ctx_audit.model import Finding, Kind
from ctx_audit.rewrite.edits import CannotPatch, Edit
from ctx_audit.rewrite.patching import patched

_MOST_PASSES = 20
_REWRITABLE = (Kind.PROMPT, Kind.TOOLS, Kind.REQUEST)


@dataclass
class Repair:
    before: Audit
    after: Audit
    originals: dict[str, bytes] = field(default_factory=dict)
    drafts: dict[str, bytes] = field(default_factory=dict)  # the new content of each changed file; nothing is written
    applied: list[Finding] = field(default_factory=list)

    def changed_contexts(self) -> Iterator[tuple[ContextReport, ContextReport]]:
        earlier = {(context.name, context.paths): context for context in self.before.contexts}
        for after in self.after.contexts:
            if self.drafts.keys() & set(after.paths) and (before := earlier.get((after.name, after.paths))):
                yield before, after


def repair(audit: Callable[[Mapping[str, bytes]], Audit], unsafe: bool) -> Repair:
    """`audit` runs the audit with the given contents in place of those on disk."""
    first = audit({})
    result = Repair(first, first)
    for _ in range(_MOST_PASSES):
        fixable = [finding for finding in result.after.findings if _may_apply(finding, result, unsafe)]
        if not _apply(fixable, result):
            break
        result.after = audit(result.drafts)
    return result


def _may_apply(finding: Finding, result: Repair, unsafe: bool) -> bool:
    if finding.fix is None or not (finding.fix.safe or unsafe):
        return False
    paths = {edit.origin.path for edit in finding.fix.edits}
    users = [context for context in result.after.contexts if paths.intersection(context.paths)]
    if "<stdin>" in paths or not users or any(context.kind not in _REWRITABLE for context in users):
        return False
    # A file that another one names is read from disk, so its offsets go stale once it has a draft.
    return all(_reads_directly(context, path) for path in paths & result.drafts.keys() for context in users)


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
