"""Files that other files name: imports, includes and references. They stay inside the project."""

import os
from pathlib import Path


def project_of(path: str) -> Path:
    """The repository that holds a file; failing that the working directory, or the file's own folder."""
    folder = Path(path).absolute().parent.resolve()
    repository = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
    return repository or (Path.cwd() if folder.is_relative_to(Path.cwd()) else folder)


def named_file(name: str, by: str, project: Path) -> str | None:
    """The path, spelled as `by` is, of the file that `by` names. None if it is missing or outside the project."""
    path = os.path.normpath(os.path.join(os.path.dirname(by), name))
    if not os.path.isfile(path) or not (real := Path(path).resolve()).is_relative_to(project):
        return None
    if str(real) != os.path.abspath(path):  # so that a file and a link to it are one file
        return str(real) if os.path.isabs(path) else os.path.relpath(real)
    return path
