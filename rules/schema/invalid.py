from collections.abc import Iterator

from ctx_audit.lint.schema.definitions import definitions_in
from ctx_audit.lint.schema.validity import faults_in
from ctx_audit.plugin import HOLE, Api, Context, Facts, Finding, Kind, Location, Origin, Tool, rule
from ctx_audit.wording import plural

_MOST_LOCATIONS = 10


@rule("schema/invalid")
def invalid(context: Context, facts: Facts) -> Iterator[Finding]:
    """A tool's schema or the output schema is not valid JSON Schema.

    Some providers refuse such a schema. Others pass it on, and the model guesses: it sends a string where a list
    was meant, or invents the parameter that is required but was never declared.

    Three things are checked: the meta-schema of the draft that `$schema` names (else 2020-12 or draft 7, whichever
    accepts the keyword), references that lead nowhere, and required names that are not properties. Gemini's form,
    with types in capitals and `nullable`, is valid unless the call is for another provider.

    Bad: {"properties": {"days": {"type": "int"}}, "required": ["day"]}

    Good: {"properties": {"days": {"type": "integer"}}, "required": ["days"]}
    """
    call = context.calls[0]
    for definition in facts.shared(definitions_in):
        content = definition.content
        if (isinstance(content, Tool) and content.builtin) or HOLE in content.schema_json:
            continue
        is_gemini = call.api is Api.GEMINI or (not call.verbatim and '"type":"OBJECT"' in content.schema_json)
        # Traces and data sets store schemas through an SDK's or a table's types, which add the same quirks.
        is_copy = context.kind is Kind.LOG and not call.verbatim
        faults = list(faults_in(content.schema, protobuf=is_gemini or is_copy))
        if not faults:
            continue
        first, *others = faults
        yield Finding(
            message=f"in {definition.name}, {first.message}"
            + (f" (and {plural(len(others), 'more fault')})" if others else ""),
            stake="the provider may refuse it, or the model must guess",
            help=first.remedy,
            locations=[
                Location(definition.place(fault.path), "" if fault is first else fault.message)
                for fault in faults[:_MOST_LOCATIONS]
            ],
            key=definition.name,
            cause=f"schema:{content.name}:{Origin('', pointer='').child(*first.path).pointer}",
        )
