import os

import pytest
from support.repository import add_coach, commit, git


@pytest.fixture
def repository(project, monkeypatch):
    """An empty git repository as the working directory."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT"))]:
        monkeypatch.delenv(name)
    git("init", "--quiet", "--initial-branch", "main")
    return project


@pytest.fixture
def coach(repository):
    """The prompt of the repaired worked example, committed to main with its tools."""
    prompt = add_coach("coach")
    commit()
    return prompt
