"""Which files are worth parsing, and which of their functions are worth a look. Parsing is most of the cost.

Patterns are matched against lower-cased source. Each starts with a literal, which the regex engine finds fast.
"""

import os
import re
from collections.abc import Iterable

# `= value` or `: value`, where the value is not a type, a comparison or nothing.
_GIVEN = (
    rb"[\"']?\s*(?::[^=\n(]{1,60})?(?:\+?=|:)\s*+"
    rb"(?!=|none\b|null\b|undefined\b|true\b|false\b|\[\]|\"\"(?!\")|(?:str|string|bool|boolean|int|any)\b|"
    rb"(?:optional|annotated|list|dict|union|sequence|iterable)\[)"
)
_PROMPT = rb"_?(?:prompts?|message|msg|instructions?|template|content)\w*+"

# A file with one of these may hand a prompt or a tool over.
_HANDS_OVER = [
    rb"role[\"']?\s*[:=]\s*[\"']?[\w.]*(?:system|developer)\b",
    rb"system(?:[\"'],(?<=[(\[][\"']system..)(?![\"']system)|,(?<=role\.system,)|[\"']\]\s*=[^=]"
    rb"|\((?<=(?:from_|uild_|_get_|ages\.|sage\.)system\()"
    rb"|(?<!\wsystem)(?:=(?!=|system\b)|[\"']?: *(?:[`\"']|\w++[(,]))"
    rb"|prompt,|" + _PROMPT + rb"(?:\(|\.from|" + _GIVEN + rb"))",
    rb"prompt(?:(?<=sys_prompt)|(?<=sysprompt)|(?<=@dynamic_prompt)|(?<=developer_prompt)|(?<=agent_prompt) ?[=(])",
    rb"agent(?:\[[^\n]{0,80}\]|<[^\n]{0,80}>)?\(\s*(?:[{\"']|\w+\s*[=,])",
    rb"instructions?(?:=(?!\w*instructions)|: *[`\"']|\((?<=(?:get|ild)_instructions\())",
    rb"tool(?:s\s*(?::[^=\n]{1,60})?[=:]\s*[\[{]\s*[\w{]|s\((?<=(?:ind_|bind|ist_)tools\()|(?<=\.tool)_plain"
    rb"|(?:(?<=[@.]tool)|(?<=@function_tool)|(?<=@beta_tool)"
    rb"|(?<=\.add_tool)|(?<=\.addtool)|(?<=registertool))[(\n])",
    rb"\.(?:messages|completions|responses|chats)\.(?:create|stream|parse|tool_?runner)\(",
    rb"generate(?:_?content\w*|text|object)\(",
    rb"converse(?:_?stream)?(?:command)?\(",
    rb"you are (?<=[\"'`\n]you are )",
]
_COMPILED = [re.compile(pattern) for pattern in _HANDS_OVER]
# These say too little alone, so they count only in a small project.
_PASSES_ON = [rb"messages", rb"tool", rb"invoke\(", rb"stream\(", rb"system", rb"instructions", rb"prompt", rb"agent\("]
# A LangChain model is worth a look where a prompt is made, or imported.
_INVOKES = rb"invoke\("
_IMPORTS_PROMPT = rb"prompts?(?: import |[\"'];)"
# Only the AI SDK has this, so Python is spared the search.
_COMPILED_FOR_SCRIPTS = [*_COMPILED, re.compile(rb"stream(?:text|object)\(")]
# The time is looked for only where prompts are: other programs tell it too.
_TELLS_TIME = [rb"today(?: is|'s date|:| \()", rb"current (?:\w+ )?(?:date|time)", "当前时间|当前日期|今天是".encode()]
_BUILDS_PROMPT = rb"prompt(?:_?(?:context|var\w*|params|section))?\((?<!\.prompt\()"
_FILLS_TIME = rb"\.replace(?:all)?\(\s*[\"'][{\[<$%]+ ?\w*(?:date|time|now|today)"
_READS_CLOCK = re.compile(rb"\((?:(?<=now\()|(?<=today\()|(?<=new date\())")
_PROMPT_FILE = re.compile(r"(?i)prompt|instruction|system")


def promising_lines(file: str, data: bytes, is_thorough: bool) -> list[int]:
    """The lines whose functions should be searched; none if the file should not be."""
    text = data.lower()
    compiled = _COMPILED if file.endswith(".py") else _COMPILED_FOR_SCRIPTS
    patterns = [pattern.pattern for pattern in compiled if pattern.search(text)]
    if patterns or (b"invoke(" in text and re.search(_IMPORTS_PROMPT, text)):
        patterns.append(_INVOKES)
    if _READS_CLOCK.search(text) and (b"prompt" in text or b"instructions" in text):
        patterns += [*_TELLS_TIME, _BUILDS_PROMPT, _FILLS_TIME]
    elif patterns or _PROMPT_FILE.search("/".join(file.split(os.sep)[-2:])):
        patterns += _TELLS_TIME
    return lines_matching(text, patterns + _PASSES_ON * is_thorough)


def lines_matching(data: bytes, patterns: Iterable[bytes]) -> list[int]:
    lines, line, position = [], 1, 0
    for offset in sorted(match.start() for pattern in patterns for match in re.finditer(pattern, data)):
        line += data.count(b"\n", position, offset)
        lines.append(line)
        position = offset
    return lines
