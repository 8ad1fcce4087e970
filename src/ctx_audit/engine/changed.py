"""The hook's run: the contexts whose files a commit changes or deletes, each taken whole."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ctx_audit.config.project import work_tree_of
from ctx_audit.engine import git
from ctx_audit.engine.gathering import files_of
from ctx_audit.engine.past import settings_then
from ctx_audit.engine.results import Audit, Probe
from ctx_audit.engine.run import NOTHING_TO_AUDIT, run
from ctx_audit.settings import Settings

_RANGE = ("PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF")


def audit_changed(paths: Sequence[str], settings: Settings, probe: Probe | None = None) -> Audit:
    """`paths` are the changed files. Hook runners never pass deleted ones, so git is asked for those."""
    changed = set(map(os.path.abspath, paths))
    before, deleted = _deleted()
    if any(_governs_all(path, settings) for path in changed | deleted):
        audit = run([], settings, probe)
        audit.errors = [error for error in audit.errors if error != NOTHING_TO_AUDIT]
    else:
        changed |= deleted | _partners(deleted, before, settings)
        audit = run([], settings, probe, touching=changed) if changed else Audit()
    # A file that no longer parses would drop out of its context, and take its findings along.
    skipped = {os.path.abspath(error.path) for error in audit.errors if not error.fatal} & changed
    audited = {os.path.abspath(path) for context in audit.contexts for path in context.paths}
    broken = _partners(skipped - audited, before, settings) & skipped - audited
    audit.errors = [replace(e, fatal=True) if os.path.abspath(e.path) in broken else e for e in audit.errors]
    return audit


def _deleted() -> tuple[str | None, set[str]]:
    """The commit before the change, and the files that are gone since."""
    if not work_tree_of(Path.cwd()):
        return None, set()
    start, end = (git.commit_of(os.environ[name]) if os.environ.get(name) else None for name in _RANGE)
    if start and end:
        return start, git.deletions(f"{start}...{end}")
    return git.commit_of("HEAD"), git.deletions()


def _governs_all(path: str, settings: Settings) -> bool:
    own_files = map(os.path.abspath, filter(None, (settings.config_path, settings.baseline)))
    return path in own_files or any(Path(path).is_relative_to(folder) for folder in settings.plugin_folders)


def _partners(files: set[str], commit: str | None, settings: Settings) -> set[str]:
    """Every file of the contexts that these files were part of."""
    if not files or not commit:
        return set()
    with git.exported(commit) as export:
        then = replace(settings_then(export, settings), run_rules=False)
        audit = run([], then, files_of, touching=set(map(export.inside, files)))
        return {export.outside(file) for context in audit.contexts for file in context.detail}
