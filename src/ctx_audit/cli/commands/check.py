import typer

from ctx_audit.cli import options
from ctx_audit.report.formats import Format, render


def command(
    paths: options.Paths = None,
    model: options.Model = None,
    input_format: options.InputFormat = None,
    select: options.Select = None,
    extend_select: options.ExtendSelect = None,
    ignore: options.Ignore = None,
    budgets: options.Budgets = None,
    fail_on: options.FailOnOption = None,
    config: options.Config = None,
    plugins: options.Plugins = None,
    format: options.FormatOption = Format.TERMINAL,
    output: options.Output = None,
    notes: options.Notes = False,
    everything: options.Everything = False,
) -> None:
    """Print findings, then the token budget (the default command)."""
    from ctx_audit.cli.output import emit, emit_problems
    from ctx_audit.cli.settings import settings_from
    from ctx_audit.engine.run import run
    from ctx_audit.report.view import View

    settings = settings_from(
        paths,
        config=config,
        plugins=plugins,
        model=model,
        input_format=input_format,
        select=select,
        extend_select=extend_select,
        ignore=ignore,
        budgets=budgets,
        fail_on=fail_on,
    )
    audit = run(paths or [], settings)
    emit(render(audit, View(notes=notes or fail_on is options.FailOn.NOTE, everything=everything), format), output)
    emit_problems(audit.errors)
    raise typer.Exit(audit.exit_code(settings.fail_on))
