"""debate-judge arbitrate"""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from debate.cli import options

if TYPE_CHECKING:
    from debate.account.contested import Contested
    from debate.bus.run import Run
    from debate.ranking.ranking import Ranking


@click.command()
@click.argument("run", required=False)
@click.option("--entry", metavar="LABEL", help="In a ranking, the entry to rule on.")
@click.option("--criterion", metavar="ID", help="The criterion, check, lead or defect to rule on.")
@click.option(
    "--score", metavar="VALUE", help="A score, or yes or no. A defect also takes a severity, or accept."
)
@click.option("--reason", metavar="TEXT", help="The reason, which is stored with the ruling.")
@click.option("--by", metavar="NAME", help="The ruling's author.  [default: your login name]")
@click.option("--save", is_flag=True, help="Also write an accepted defect into debate-judge.toml.")
@click.option("--arbiter", metavar="MODEL", help="Have this model rule on what is contested.")
@click.option("--list", "only_list", is_flag=True, help="Do not ask for rulings, even in a terminal.")
@options.as_json
@options.reach
@options.max_cost
def arbitrate(
    run: str | None,
    score: str | None,
    arbiter: str | None,
    only_list: bool,
    save: bool,
    as_json: bool,
    **flags: Any,
) -> None:
    """List contested defects and scores, most important first, and settle them.

    RUN is an evaluation or a ranking; the latest by default. A later ruling supersedes an earlier one.
    """
    from debate.account.contested import read_contested, read_made
    from debate.auditing.acceptance import policy_path
    from debate.auditing.rulings import open_for_ruling, refer, republish, rule
    from debate.bus.run import Run
    from debate.bus.store import Store
    from debate.views.arbitration import show_contested_list, show_outcome, show_rulings
    from debate.views.console import console, say
    from debate.views.presenter import QuietPresenter

    entry, item, reason, by = (flags.pop(name) for name in ("entry", "criterion", "reason", "by"))
    settings, out = options.settings_from(flags), console(stderr=as_json)
    target = open_for_ruling(Store(settings.specs_dir), run, QuietPresenter())

    def contested() -> list["Contested"]:
        return read_contested(target, entry, item).contested

    if score is not None or reason is not None:
        if item is None or score is None or arbiter:
            raise click.UsageError("A ruling needs --criterion, --score and --reason, and no --arbiter.")
        ruling = rule(target, entry, item, score, reason or "", by, QuietPresenter(), save)
        show_rulings(out, read_made(target, [ruling]))
        if save:
            say(out, f"Saved in {policy_path()}. Under --diff, it applies once it is merged into the base.")
    elif save:
        raise click.UsageError("--save needs --criterion, --score accept and --reason.")
    elif arbiter:
        items = [(each.entry, each.item) for each in contested()]
        show_rulings(out, read_made(target, refer(target, items, arbiter, settings, QuietPresenter())))
        for each in contested():
            say(out, f"No ruling on {each.item}: the arbiter gave no verified evidence.", "yellow")
    elif as_json:
        options.print_json(read_contested(target, entry, item))
        return
    elif only_list or not sys.stdin.isatty() or not contested():
        show_contested_list(out, read_contested(target, entry, item), not isinstance(target, Run))
        return
    else:
        _go_through(target, contested, by)
    options.output(as_json, republish(target, QuietPresenter()), show_outcome, settings.specs_dir / "reports")


def _go_through(target: "Run | Ranking", contested: Callable[[], list["Contested"]], by: str | None) -> None:
    from debate.views.arbitration import show_contested, show_defect_rulings
    from debate.views.console import console

    passed: list[tuple[str | None, str]] = []
    # Listed afresh after each ruling, since one can make another moot.
    while waiting := [each for each in contested() if (each.entry, each.item) not in passed]:
        show_contested(console(), waiting[0])
        if waiting[0].defect:
            show_defect_rulings(console())
        passed.append((waiting[0].entry, waiting[0].item))
        if not _ask(target, waiting[0], by):
            return


def _ask(target: "Run | Ranking", contested: "Contested", by: str | None) -> bool:
    """False to stop."""
    from debate.auditing.rulings import republish, rule, ruled_value
    from debate.protocol.errors import InputError
    from debate.views.presenter import QuietPresenter

    while True:
        value = click.prompt("Your ruling (Enter skips, q stops)", default="", show_default=False).strip()
        if value in ("", "q"):
            return not value
        try:
            ruled_value(target, contested.entry, contested.item, value)
            rule(target, contested.entry, contested.item, value, click.prompt("Reason"), by, QuietPresenter())
        except InputError as error:
            click.echo(error)
        else:
            republish(target, QuietPresenter())
            return True
