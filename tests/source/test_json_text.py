"""Data that code writes into a prompt as JSON is counted as it is sent."""

import json

import pytest

DATA = {"name": 'Caf\u00e9 "Nord"\n', "sizes": [1, 2.5, [], {}], "open": True, "owner": None, "\u00e4": {"a": ["b"]}}


@pytest.mark.parametrize(
    "options",
    [{}, {"indent": 4}, {"indent": 0}, {"indent": "\t"}, {"separators": (",", ":"), "ensure_ascii": False}],
)
def test_python_gives_what_json_dumps_gives(python, options):
    given = "".join(f", {key}={value!r}" for key, value in options.items())
    assert python(f"text = json.dumps({DATA!r}{given})", top="import json").system == json.dumps(DATA, **options)


@pytest.mark.parametrize(("given", "options"), [("", {"separators": (",", ":")}), (", null, 2", {"indent": 2})])
def test_javascript_is_compact_and_keeps_its_letters(typescript, given, options):
    agent = typescript(f"const text = JSON.stringify({json.dumps(DATA)}{given});")
    assert agent.system == json.dumps(DATA, ensure_ascii=False, **options)


def test_a_changing_value_stays_a_hole(python):
    top = "import json\nfrom datetime import datetime"
    agent = python("text = json.dumps({'at': f'{datetime.now()} UTC'})", top=top)
    assert (agent.system, agent.changes) == ('{"at": "? UTC"}', {("clock", "call")})
