from collections.abc import Iterator, Mapping

from ctx_audit.plugin import SMALL_STAKE, Context, Facts, Finding, rule
from ctx_audit.plugin.history import Act, Entry, Step, steps_of
from ctx_audit.plugin.wording import listed
from ctx_audit.plugin.words import pattern

from ._waste import Waste, by_kind, claimed, stake_of

ESCAPES, INDENTATION = "\\u escapes for its letters", "deep indentation"
_SHORTEST = 400  # characters
_SAMPLE = 4000
_LEAST_SAVING = 0.25  # of a result
_WORTH_A_STOP = 1000  # tokens in one call
_ESCAPED = pattern(r"(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_INDENT = pattern(r"\n[ \t]+")
_OPENS_JSON = pattern(r'\s*[\[{]\s*[\[{"]')

_REMEDIES = {
    ESCAPES: "write the letters themselves: in Python, `json.dumps(result, ensure_ascii=False)`",
    INDENTATION: "leave out the indent: `json.dumps(result)` or `JSON.stringify(result)`",
}


@rule("history/wasteful-json", specificity=25)
def wasteful_json(context: Context, facts: Facts, *, least_share: float = 0.15) -> Iterator[Finding]:
    """A tool's JSON takes far more tokens than the same data needs.

    Python's `json.dumps` writes each letter outside ASCII as six characters, which take several times the tokens and
    are harder for a model to read. Indentation adds a token or two to every line.

    Bad:

        json.dumps(hits, indent=4)

    Good:

        json.dumps(hits, ensure_ascii=False)

    A result counts if it would shrink by a quarter. A file that the agent reads or a command's output is as it is,
    and is left alone. The rule reads logs and transcripts: code does not show how large a result is.

    Options: it is a warning when the waste is 1,000 tokens in one call and `least_share` of what a conversation sent,
    and otherwise a note.
    """
    for kind, wastes in by_kind(claimed(_padding(facts.shared(steps_of), facts), facts)).items():
        stake = stake_of(wastes, facts)
        if stake.once >= SMALL_STAKE:
            tools = list(dict.fromkeys(waste.subject for waste in stake.largest))
            yield stake.finding(
                f"{listed(tools)} {'returns' if len(tools) == 1 else 'return'} JSON with {kind}",
                _REMEDIES[kind],
                [waste.at(f"{waste.tokens:,} tokens too many") for waste in stake.largest[:3]],
                step="Return compact JSON",
                key=kind,
                warn=stake.matters(least_share) and stake.once >= _WORTH_A_STOP,
                to_user="if the tool is a server of yours, have it return compact JSON; else ask for fewer fields",
            )


def _padding(steps: Mapping[Entry, Step], facts: Facts) -> Iterator[Waste]:
    """Each is measured on the start of its result."""
    for entry, step in steps.items():
        if step.act is not Act.OTHER or len(entry.text) < _SHORTEST or not _OPENS_JSON.match(entry.text):
            continue
        sample = entry.text[:_SAMPLE]
        leaner = {ESCAPES: _ESCAPED.sub(lambda run: _letters(run[0]), sample), INDENTATION: _INDENT.sub("", sample)}
        for kind, lean in leaner.items():
            saving = 1 - facts.tokens(lean) / facts.tokens(sample) if len(lean) < 0.9 * len(sample) else 0
            if saving >= _LEAST_SAVING:
                yield Waste(entry, int(entry.tokens * saving), kind, step.tool)


def _letters(escapes: str) -> str:
    return bytes.fromhex(escapes.replace("\\u", "")).decode("utf-16-be", errors="replace")
