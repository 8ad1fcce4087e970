import pytest
from support import write

from ctx_audit.model import AuditError, Origin, Volatility, holes_in
from ctx_audit.model.template import flatten
from ctx_audit.readers.templates import parse_template, volatility_of_name


def parsed(text, syntax=None):
    return parse_template(text, Origin("prompt", offset=0), syntax)


def shown(text, syntax=None):
    return flatten(parsed(text, syntax))[0].replace("\ufffc", "?")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi {name}, {{literal: 1}}", "Hi ?, {literal: 1}"),
        ('Reply {"a": {"b": 1}} or `{x_y}` at /users/{id}', 'Reply {"a": {"b": 1}} or `{x_y}` at /users/{id}'),
        ("{{name}} {{#if a}}long{{else}}b{{/if}}{{! note }}", "? long"),
        ("{% if a %}x{% elif b %}long{% else %}y{% endif -%}\n {# c #}{% raw %}{{ z }}{% endraw %}", "long{{ z }}"),
        ("{% macro m() %}text{% endmacro %}{{ m() }}", "text"),
        ("{limit} <step_{{turn_count}}>", "? <step_{turn_count}>"),
        ("Write {% if like this", "Write {% if like this"),
    ],
)
def test_syntax_is_told_by_content(text, expected):
    assert shown(text) == expected


def test_a_declared_jinja_template_must_parse():
    with pytest.raises(AuditError, match="prompt:2: not a valid Jinja"):
        parsed("a\n{% if %}", "jinja")


def test_includes_and_inheritance_stay_in_the_project(project, monkeypatch):
    write("outside.j2", "SECRET")
    write("root/base.j2", "[{% block a %}base{% endblock %}{% include 'base.j2' %}{% include '../outside.j2' %}]")
    monkeypatch.chdir("root")
    assert shown("{% extends 'base.j2' %}{% block a %}{{ super() }}+own{% endblock %}") == "[base+own??]"


def test_holes_know_their_place_and_precision():
    [hole] = holes_in(parsed("ab {{ now.strftime('%Y-%m-%d') }}"))
    assert (hole.origin.offset, hole.volatility, hole.kind) == (3, Volatility.DAY, "date")


def test_names_are_evidence():
    names = ["now", "requestId", "trace_uuid", "state.turn_count", "current_date", "company_name", "order.date"]
    assert [volatility_of_name(name)[1] for name in names] == ["clock", "id", "id", "counter", "date", "", ""]


def test_the_random_filter_changes_on_every_call():
    [hole] = holes_in(parsed("{{ greetings | random }}"))
    assert (hole.volatility, hole.kind) == (Volatility.CALL, "random")
