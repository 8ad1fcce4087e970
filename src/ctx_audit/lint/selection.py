"""Which rules run."""

from collections.abc import Iterable, Mapping

from ctx_audit.lint.loading import load_rules
from ctx_audit.lint.rule import Rule
from ctx_audit.model import AuditError
from ctx_audit.settings import Settings
from ctx_audit.wording import suggestion


def selected_rules(settings: Settings) -> list[Rule]:
    if not settings.run_rules:
        return []
    rules = load_rules(settings.plugin_folders).rules
    defaults = {name for name, rule in rules.items() if rule.default} | {*settings.severities, *settings.rule_options}
    names = matching(settings.select, rules) if settings.select else defaults
    names = (names | matching(settings.extend_select, rules)) - matching(settings.ignore, rules)
    return [rules[name] for name in sorted(names & rules.keys())]


def matching(selectors: Iterable[str], rules: Mapping[str, Rule]) -> set[str]:
    """The rules meant by full names, families (`cache`, `cache/`, `cache/*`) and `all`."""
    names: set[str] = set()
    for selector in selectors:
        family = selector.removesuffix("*").removesuffix("/")
        found = {name for name in rules if selector in (name, "all") or name.startswith(f"{family}/")}
        if not found:
            raise unknown_rule(selector, rules)
        names |= found
    return names


def unknown_rule(name: str, rules: Mapping[str, Rule]) -> AuditError:
    near = suggestion(name, [*rules, *{known.split("/")[0] for known in rules}])
    return AuditError(f"unknown rule {name!r}{near or '; `ctx-audit rules` lists them'}")
