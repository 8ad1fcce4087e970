"""Writes the pages and the picture that come from the code. A test checks that they are current.

python docs/generate.py
"""

import io
import json
import os
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import typer
from rich.console import Console
from rich.text import Text

from ctx_audit.cli.app import build_app, command_names
from ctx_audit.lint.loading import load_rules

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/generate.py. Change the code, then run it. -->"
# Rich's own frame loads a web font.
PICTURE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg"><style>
.{unique_id}-matrix {{ font: {char_height}px ui-monospace, Menlo, "DejaVu Sans Mono", monospace; }}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}</style><defs>{lines}</defs>{chrome}
<g transform="translate({terminal_x}, {terminal_y})">{backgrounds}<g class="{unique_id}-matrix">{matrix}</g></g></svg>
"""


def rules_page():
    rules = sorted(load_rules().rules.values(), key=lambda rule: rule.name)
    lines = [
        "# Rules",
        NOTICE,
        "`ctx-audit explain RULE` prints the same manuals. Options are set in the [config](config.md).",
    ]
    rows = (f"| [`{rule.name}`](#{rule.name.replace('/', '')}) | {rule.summary} |" for rule in rules)
    lines.append("\n".join(["| Rule | Finds |", "|---|---|", *rows]))
    for family, members in groupby(rules, key=lambda rule: rule.name.split("/")[0]):
        lines.append(f"## {family}")
        for rule in members:
            lines += [f"### {rule.name}", rule.manual]
            lines += [] if rule.default else ["Runs only when selected."]
            defaults = ", ".join(f"`{name}: {json.dumps(value)}`" for name, value in rule.options.items())
            lines += [f"Defaults: {defaults}."] if defaults else []
    return "\n\n".join(lines) + "\n"


def commands():
    return typer.main.get_command(build_app(command_names())).commands


def commands_page():
    lines = [
        "# Commands",
        NOTICE,
        "Without a command, `check` runs. [Reports](reports.md) has the exit codes and formats.",
    ]
    lines.append("`ctx-audit --install-completion` sets up completion for your shell.")
    for name, command in commands().items():
        context = command.context_class(
            command, info_name=f"ctx-audit {name}", terminal_width=110, max_content_width=110
        )
        lines += [f"## {name}", f"```text\n{command.get_help(context)}\n```"]
    return "\n\n".join(lines) + "\n"


def picture():
    arguments = ["prompt.md", "tools.json"]
    environment = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "100", "NO_COLOR": ""}
    command = [sys.executable, "-m", "ctx_audit", *arguments]
    folder = DOCS.parent / "fixtures/coach/before"
    output = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout
    console = Console(record=True, width=100, file=io.StringIO())
    console.print(Text.from_ansi(output.rstrip("\n")))
    return console.export_svg(title=" ".join(["ctx-audit", *arguments]), code_format=PICTURE, unique_id="t")


GENERATED = {"rules.md": rules_page, "commands.md": commands_page, "report.svg": picture}

if __name__ == "__main__":
    for name, write in GENERATED.items():
        (DOCS / name).write_text(write(), encoding="utf-8")
