import pytest
from support import FIXTURES, cli

from ctx_audit.lint.loading import load_rules

RULES = sorted(load_rules().rules)


@pytest.mark.parametrize("rule", RULES)
def test_a_built_in_rule_passes_its_fixtures(rule):
    run = cli("test-rules", FIXTURES, "--select", rule)
    assert run.code == 0, run.out + run.err


def test_every_fixture_folder_belongs_to_a_rule():
    families = {rule.split("/")[0] for rule in RULES}
    folders = {f"{family}/{folder.name}" for family in families for folder in (FIXTURES / family).glob("*/")}
    assert folders <= set(RULES)
