from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_audit.measure.sections import sections_of, stretches_of


def outline(text):
    return [
        (section.label, text[section.start : section.end], section.parent and section.parent.label)
        for section in sections_of(text)
    ]


def test_a_heading_runs_to_the_next_of_its_level():
    assert outline("# A\n## B\nb\n# C\n") == [
        ("A", "# A\n## B\nb\n", None),
        ("B", "## B\nb\n", "A"),
        ("C", "# C\n", None),
    ]


def test_a_heading_inside_a_tag_ends_with_it_and_closes_nothing_outside():
    text = "## A\n<x>\n# B\n</x>\nmore"
    assert outline(text) == [("A", text, None), ("<x>", "<x>\n# B\n</x>", "A"), ("B", "# B\n</x>", "<x>")]


def test_code_mentions_and_unclosed_tags_are_no_sections():
    assert outline("```sh\n# comment\n<a></a>\n```\nPut it in <b></b> tags.\n<br>\n") == []


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(["<a>", "</a>", "<b>", "</b>", "# h\n", "## i\n", "```\n", "\n", "text"]), min_size=1))
def test_stretches_cover_any_text_exactly_once(pieces):
    text = "".join(pieces)
    stretches = list(stretches_of(text))
    assert (stretches[0][0], stretches[-1][1]) == (0, len(text))
    assert all(before[1] == after[0] for before, after in pairwise(stretches))
    assert all(section is None or section.start <= start < end <= section.end for start, end, section in stretches)


def test_tags_nested_without_end_stop_being_sections():
    assert len(sections_of("<a>" * 20_000 + "x" + "</a>" * 20_000)) == 16


def test_a_forgotten_fence_does_not_turn_the_rest_inside_out():
    text = "```ts\nopen()\n```ts\n# comment\n```\n# Rules\n"
    assert outline(text) == [("Rules", "# Rules\n", None)]
