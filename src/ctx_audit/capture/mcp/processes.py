"""Ends what a server has started. The SDK does so only if the server itself will not leave."""

import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

# The SDK makes the server the leader of a new process group, and does not tell its id.
_NOTE_THE_GROUP = """
import os, signal, sys
with open(sys.argv[1], "w") as note:
    note.write(str(os.getpid()))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
try:
    os.execvp(sys.argv[2], sys.argv[2:])
except OSError as error:
    sys.exit(f"{sys.argv[2]} cannot be started: {error.strerror}")
"""


@contextmanager
def leaving_nothing(command: Sequence[str], env: Mapping[str, str], cwd: str | None) -> Iterator[Sequence[str]]:
    """The command to start in place of this one. On exit, what is left of its process group is killed."""
    program = os.path.join(cwd or "", command[0]) if os.sep in command[0] else command[0]
    # On Windows the SDK ends the whole job. A missing program is better reported by the SDK.
    if sys.platform == "win32" or not shutil.which(program, path=env.get("PATH")):
        yield command
        return
    with tempfile.NamedTemporaryFile("r") as note:
        try:
            yield [sys.executable, "-I", "-S", "-c", _NOTE_THE_GROUP, note.name, *command]
        finally:
            if group := note.read():
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(int(group), signal.SIGKILL)
