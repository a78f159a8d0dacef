"""debate-judge evaluate"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from debate.cli import edge, options
from debate.cli.exports import export_options, write_exports

if TYPE_CHECKING:
    from debate.protocol.result import Result


subject_options = options.together(
    click.argument("paths", nargs=-1, type=click.Path(readable=False)),
    click.option("--task", metavar="TEXT|FILE", help="What the solution was meant to do."),
    click.option("--spec", metavar="NAME|FILE", help="Use these criteria unchanged, with no meta-judge."),
    click.option(
        "--rubric",
        metavar="NAME|FILE",
        help="Criteria to adapt to the task: code, api, documentation, configuration or a file.",
    ),
    click.option("--diff", metavar="REF", help="Judge the changes made since branching from REF."),
    click.option("--each", is_flag=True, help="Judge each path separately, by the same criteria."),
    click.option(
        "--fail-under",
        type=click.FloatRange(0, 100),
        metavar="SCORE",
        help="Exit with 1 below this score, or 3 if the result needs a person.",
    ),
    options.as_json,
)


@click.command()
@subject_options
@export_options
@options.dry_run
@options.panel
def evaluate(
    fail_under: float | None,
    as_json: bool,
    sarif_path: Path | None,
    markdown_path: Path | None,
    dry_run: bool,
    **flags: Any,
) -> None:
    """Judge files, a folder or a diff as one solution."""
    from debate.engine.engine import Engine
    from debate.evaluation import requests_for
    from debate.views.progress import TerminalProgress, show_plan

    subject = {name: flags.pop(name) for name in ("paths", "task", "spec", "rubric", "diff", "each")}
    settings = options.settings_from(flags)
    written = [path for path in (settings.specs_dir, sarif_path, markdown_path) if path]
    requests = requests_for(**subject, left_out=written)
    with TerminalProgress() as progress:
        engine = Engine(settings, progress, len(requests))
        if dry_run:
            options.output(as_json, engine.plan(requests), show_plan)
            return
        with engine:
            results = engine.judge(requests)
    write_exports(results, sarif_path, markdown_path)
    finish(results, settings.specs_dir, subject["each"], as_json, fail_under)


def finish(
    results: Sequence["Result"], specs_dir: Path, each: bool, as_json: bool, fail_under: float | None
) -> NoReturn:
    from debate.views.result import show_result, show_results

    if each:
        options.output(as_json, results, show_results, specs_dir / "reports")
    else:
        options.output(as_json, results[0], show_result, specs_dir / "reports")
    options.print_problems(problem for result in results for problem in result.problems)
    if fail_under is not None:
        _qualify_gate(results, fail_under)
    raise click.exceptions.Exit(_exit_code(results, fail_under))


def _qualify_gate(results: Sequence["Result"], fail_under: float) -> None:
    if fail_under > (top := max(result.scale.max for result in results)):
        options.warn(f"--fail-under {fail_under:g} can never be met, as the scale ends at {top}.")
    for result in results:
        failed = [c.id for c in result.checks if c.forbids_a_pass]
        if failed and (result.score or 0) >= fail_under:
            options.warn(
                f"--fail-under looks at the score alone, and {result.subject} fails {', '.join(failed)}."
            )


def _exit_code(results: Sequence["Result"], fail_under: float | None) -> int:
    if any(result.status == "incomplete" for result in results):
        return edge.UNFINISHED
    if fail_under is None:
        return edge.FINISHED
    decided = [result for result in results if result.verdict != "needs_human"]
    if any(result.score is not None and result.score < fail_under for result in decided):
        return edge.FAILED
    return edge.FINISHED if len(decided) == len(results) else edge.NEEDS_A_PERSON
