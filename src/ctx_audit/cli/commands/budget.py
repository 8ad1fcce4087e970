from typing import Annotated

import typer

from ctx_audit.cli import options
from ctx_audit.report.formats import Format, render
from ctx_audit.settings import By


def command(
    paths: options.Paths = None,
    by: Annotated[By, typer.Option(help="What the rows are.")] = By.COMPONENT,
    model: options.Model = None,
    input_format: options.InputFormat = None,
    budgets: options.Budgets = None,
    format: options.FormatOption = Format.TERMINAL,
    output: options.Output = None,
    everything: options.Everything = False,
) -> None:
    """Print the token budget alone."""
    from ctx_audit.cli.output import emit, emit_problems
    from ctx_audit.cli.settings import settings_from
    from ctx_audit.engine.run import run
    from ctx_audit.report.view import View

    audit = run(paths or [], settings_from(model=model, input_format=input_format, budgets=budgets, run_rules=False))
    emit(render(audit, View(findings=False, everything=everything, by=by), format), output)
    emit_problems(audit.errors)
    raise typer.Exit(audit.exit_code())
