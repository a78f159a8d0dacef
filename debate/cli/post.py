"""debate-judge post"""

import os
import re
from contextlib import closing
from dataclasses import asdict

import click

from debate.cli import options


def _commit(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch("[0-9a-fA-F]{7,64}", value):
        raise click.BadParameter("give the commit's hash, as `git rev-parse` prints it.")
    return value and value.lower()


@click.command()
@click.argument("run", required=False)
@click.option("--pr", type=click.IntRange(1), required=True, metavar="N", help="The pull request's number.")
@click.option(
    "--repo",
    envvar="GITHUB_REPOSITORY",
    show_envvar=True,
    required=True,
    metavar="OWNER/NAME",
    help="Its repository.",
)
@click.option(
    "--commit",
    metavar="SHA",
    callback=_commit,
    help="The head that was judged. If it has moved, post nothing.",
)
@click.option("--account", metavar="LOGIN", help="Whom the token posts as. Needed only for a GitHub App.")
@click.option(
    "--api-url",
    envvar="GITHUB_API_URL",
    show_envvar=True,
    default="https://api.github.com",
    show_default=True,
    metavar="URL",
    help="Where GitHub's API is.",
)
@options.as_json
@options.specs_dir
def post(
    run: str | None,
    pr: int,
    repo: str,
    commit: str | None,
    account: str | None,
    api_url: str,
    as_json: bool,
    specs_dir: str | None,
) -> None:
    """Post a stored run to a pull request on GitHub, as one review.

    RUN is the latest by default. Run this in the folder where it was judged, with GITHUB_TOKEN set. Posting
    again updates the summary and the comments, and repeats nothing.
    """
    from debate.auditing.target import find
    from debate.bus.run import Run
    from debate.bus.store import Store
    from debate.github.client import PullRequest
    from debate.github.posting import post_run
    from debate.protocol.errors import InputError
    from debate.protocol.text import count, one_line

    target = find(Store(options.settings_from({"specs_dir": specs_dir}).specs_dir), run)
    if not isinstance(target, Run):
        raise InputError(f"{target.name} is a ranking; name a run of `evaluate`.")
    with closing(PullRequest(api_url, os.environ.get("GITHUB_TOKEN", "").strip(), repo, pr)) as pull:
        posted = post_run(target, pull, commit, account)
    if as_json:
        options.print_json({"run": target.name, **asdict(posted)})
    elif posted.newer_commit:
        click.echo(
            one_line(f"Not posted: {pull.name} is now at {posted.newer_commit}, which was not judged.")
        )
    else:
        done = f"{count(len(posted.commented), 'new comment')}, {len(posted.updated):,} updated"
        rest = f"{count(len(posted.in_summary), 'defect')} in the summary alone"
        click.echo(one_line(f"Posted to {pull.name}: {done}, {rest}. {posted.summary_url}"))
