"""Real git repositories that hold the worked example."""

import os
import shutil
import subprocess
from pathlib import Path

from support import FIXTURES

CLOCK = "The time is {now}.\n\n"
CLASH = "\nNever call `notify_care_team`.\n"


def environment(**more):
    """Free of the developer's git config, and of the repository that a hook may be running the tests for."""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PRE_COMMIT"))}
    identity = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    return own | identity | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | more


def git(*args, cwd=None):
    done = subprocess.run(["git", *map(str, args)], cwd=cwd, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def commit(cwd=None):
    git("add", "--all", cwd=cwd)
    git("commit", "--quiet", "--allow-empty", "--no-verify", "--message", "Change", cwd=cwd)


def add_coach(folder, state="after"):
    """`before` has both of the worked example's faults, and `after` neither."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in ("prompt.md", "tools.json"):
        shutil.copy(FIXTURES / "coach" / state / name, folder)
    return Path(folder, "prompt.md")


def edit(path, before="", after=""):
    Path(path).write_text(before + Path(path).read_text() + after)


def paragraphs(count):
    """A section of about 20 tokens for each, with no fault in it."""
    lines = (
        f"Leaflet {n} covers walking route {n * 7} and takes about {n + 9} minutes to read.\n" for n in range(count)
    )
    return f"\n<leaflets>\n{''.join(lines)}</leaflets>\n"
