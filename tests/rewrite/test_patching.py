import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_audit.model import Move, Origin, Put, Remove
from ctx_audit.rewrite.edits import CannotPatch, edited
from ctx_audit.rewrite.patching import patched


def at(pointer=None, offset=None, length=0):
    return Origin("f", pointer=pointer, offset=offset, length=length)


def patch(name, text, *edits):
    return patched(name, text.encode(), edits).decode()


def test_text_keeps_its_bom_and_line_ends():
    saved = "\ufeffnöw\r\nstable\r\nmore\r\n"
    assert patch("p.md", saved, Move(at(offset=0, length=4), at(offset=16))) == "\ufeffstable\r\nmore\r\nnöw\r\n"


def test_text_moved_behind_an_unfinished_line_starts_its_own():
    assert patch("p.md", "now\nstable", Move(at(offset=0, length=4), at(offset=10))) == "stable\nnow"


def test_a_moved_paragraph_stays_one():
    assert patch("p.md", "now\n\nstable\n", Move(at(offset=0, length=5), at(offset=12))) == "stable\n\nnow\n"


@pytest.mark.parametrize("style", ["|", ">", '"', "'"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_moved_lines_keep_their_breaks_in_every_yaml_style(style, end):
    moved = 'It\'s "now".\nTurn 3\n'
    value = f"{moved}Be kind.\nBe brief.{end}"
    text = yaml.safe_dump({"s": value, "t": "x"}, default_style=style)
    result = patch("p.yaml", text, Move(at("/s", 0, len(moved)), at("/s", len(value))))
    assert yaml.safe_load(result)["s"].rstrip() == f"Be kind.\nBe brief.\n{moved}".rstrip()


@pytest.mark.parametrize("style", ["|", ">", '"', "'"])
def test_a_sentence_cut_from_a_yaml_line_leaves_the_line_break(style):
    text = yaml.safe_dump({"s": "One. Two.\nThree."}, default_style=style)
    assert yaml.safe_load(patch("p.yaml", text, Remove(at("/s", 4, 5))))["s"] == "One.\nThree."


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("a", '{\n\t"b": 2.50,\n\t"c": "\\u00e9"\n}'),
        ("c", '{\n\t"a": 1,\n\t"b": 2.50\n}'),
        ("bc", '{\n\t"a": 1\n}'),
        ("abc", "{}"),
    ],
)
def test_json_members_leave_with_one_comma(keys, expected):
    text = '{\n\t"a": 1,\n\t"b": 2.50,\n\t"c": "\\u00e9"\n}'
    assert patch("t.json", text, *(Remove(at(f"/{key}")) for key in keys)) == expected


def test_json_member_is_added_in_the_style_of_its_neighbours():
    assert (
        patch("t.json", '{\r\n    "a": 1\r\n}', Put(at("/b"), {"x": 1})) == '{\r\n    "a": 1,\r\n    "b": {"x": 1}\r\n}'
    )


def test_text_is_cut_inside_an_escaped_json_string():
    text = '{"s": "\\ud83d\\ude00 \\"one\\"\\ntwo\\nthree"}'
    assert patch("t.json", text, Remove(at("/s", 8, 4))) == '{"s": "\\ud83d\\ude00 \\"one\\"\\nthree"}'


def test_a_tool_takes_its_wrapper_with_it():
    text = '[{"type": "function", "function": {"name": "a"}}, {"type": "function", "function": {"name": "b"}}]'
    assert patch("t.json", text, Remove(at("/0/function"))) == '[{"type": "function", "function": {"name": "b"}}]'


YAML = """\
# our tools
- title: A  # repeats the name
  name: a
  description: |
    First line.
    Second line.
# the second
- name: b   # keep me
  title: B
  tags: [x, y]
"""


def test_yaml_keeps_comments_and_layout():
    edits = Remove(at("/0/title")), Remove(at("/1/title")), Remove(at("/1/tags/0")), Remove(at("/0/description", 0, 12))
    expected = (
        "# our tools\n- name: a\n  description: |\n    Second line.\n# the second\n- name: b   # keep me\n  tags: [y]\n"
    )
    assert patch("t.yaml", YAML, *edits) == expected


def test_yaml_element_leaves_the_comment_of_the_next():
    assert patch("t.yaml", YAML, Remove(at("/0"))) == "# our tools\n" + YAML[YAML.index("# the second") :]


def test_an_edit_that_an_alias_would_spread_is_refused():
    with pytest.raises(CannotPatch):
        patch("t.yaml", "a: &shared\n  title: A\n  type: object\nb: *shared\n", Remove(at("/a/title")))


def test_overlapping_edits_are_refused():
    with pytest.raises(CannotPatch):
        patch("p.md", "abcdef", Remove(at(offset=0, length=4)), Remove(at(offset=2, length=4)))


VALUES = st.recursive(
    st.integers(0, 9) | st.text('ab é"', min_size=1, max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b", "c/d"]), inner),
    max_leaves=8,
)
WRITERS = {
    "t.json": lambda value: json.dumps(value, indent=2),
    "block.yaml": lambda value: yaml.safe_dump(value, sort_keys=False),
    "flow.yaml": lambda value: yaml.safe_dump(value, sort_keys=False, default_flow_style=True),
}


def pointers(value, origin):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        if isinstance(value, dict) or len(value) > 1:  # a list is never emptied
            yield origin.child(key)
        yield from pointers(item, origin.child(key))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(VALUES, st.sampled_from(sorted(WRITERS)), st.data())
def test_any_one_member_can_be_removed(value, name, data):
    document = {"first": 1, "root": value}
    edit = Remove(data.draw(st.sampled_from(list(pointers(document, at(""))))))
    assert yaml.safe_load(patch(name, WRITERS[name](document), edit)) == edited(document, [edit])
