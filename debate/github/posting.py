"""Bringing a pull request's comments in line with a run."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from debate.account.defects import DefectAccount
from debate.account.result import read_result
from debate.bus.run import Run
from debate.github import markers
from debate.github.client import Comment, Draft, PullRequest, retried
from debate.github.lines import Diff
from debate.github.markers import Threads
from debate.protocol.errors import InputError
from debate.protocol.result import Result
from debate.protocol.text import one_line
from debate.subject.git import checkout_of
from debate.views.pull_request import Conversation, Raised, defect_comment, posted_summary, review_text

# In one post. GitHub allows about 80 new comments a minute.
MOST_COMMENTS = 30
MOST_REMEMBERED = 40
LONGEST_TITLE = 100
MOST_RUNS_BACK = 20


@dataclass
class Posted:
    """What a post did. The lists hold defects' ids."""

    # The pull request's head, if it is no longer the commit that was judged. Nothing is then posted.
    newer_commit: str | None = None
    summary_url: str | None = None
    commented: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    in_summary: list[str] = field(default_factory=list)


def post_run(run: Run, pull: PullRequest, commit: str | None, account: str | None) -> Posted:
    if damage := run.damage():
        raise InputError(f"{damage[0]} Restore it before showing this run to others.")
    return retried(_Post(run, pull, commit, account).attempt)


class _Post:
    def __init__(self, run: Run, pull: PullRequest, commit: str | None, account: str | None) -> None:
        self._run, self._pull, self._commit, self._account = run, pull, commit, account
        self._record = run.result()
        self._result = read_result(self._record)
        self._first = self._result.defects.first if self._result.defects else []
        self._defects = _by_every_id(self._record)
        self._posted = Posted()

    def attempt(self) -> Posted:
        pull, head = self._pull, self._pull.head()
        if self._commit and not head.startswith(self._commit):
            return replace(self._posted, newer_commit=head)
        account = self._account or pull.account()
        summary = markers.summary_among(pull.comments(), account)
        threads = markers.threads_among(pull.line_comments(), account)
        absent = [raised for raised in markers.raised_in(summary) if raised.id not in self._defects]
        closed = self._closed_earlier({raised.id for raised in absent})
        unexamined = [raised for raised in absent if raised.id not in closed]

        # The summary goes before the review, so that it tells of every defect if the review then fails.
        self._update(threads, closed | self._defects)
        summary = self._summarise(summary, account, self._summary_text(threads, unexamined))
        if drafts := self._drafts(head, threads):
            if not pull.add_review(head, review_text(len(drafts)), drafts):
                for draft in drafts:
                    pull.add_line_comment(head, draft)
            before, threads = dict(threads), markers.threads_among(pull.line_comments(), account)
            self._posted.commented += [name for name, _ in threads if name not in before]
            summary = self._summarise(summary, account, self._summary_text(threads, unexamined))
        in_summary = [defect.id for defect in self._first if defect.id not in self._links(threads)]
        return replace(self._posted, summary_url=summary.html_url, in_summary=in_summary)

    def _closed_earlier(self, names: Collection[str]) -> dict[str, DefectAccount]:
        """A run drops what the last one found fixed or refuted, and that one may never have been posted."""
        last_word: dict[str, DefectAccount] = {}
        for record in _followed(self._run, self._record) if names else ():
            last_word = _by_every_id(record) | last_word
        return {name: d for name, d in last_word.items() if name in names and d.status == "refuted"}

    def _update(self, threads: Threads, defects: dict[str, DefectAccount]) -> None:
        """A comment on a defect that no run speaks of is left as it is."""
        for name, comment in threads:
            if name in defects and _differs(comment, body := _comment_text(defects[name])):
                self._pull.edit_line_comment(comment, body)
                self._posted.updated.append(name)

    def _links(self, threads: Threads) -> dict[str, str]:
        return {self._defects[name].id: c.html_url for name, c in threads if name in self._defects}

    def _drafts(self, head: str, threads: Threads) -> list[Draft]:
        here = Path.cwd().resolve()
        diff = Diff(self._pull, head, here.relative_to(checkout_of(here) or here).as_posix())
        documents, linked, drafts = self._run.documents(self._run.debate()), self._links(threads), []
        for defect in self._first:
            if defect.id in linked or defect.path not in documents:
                continue
            if place := diff.place_of(documents[defect.path], defect.line):
                drafts.append(Draft(**dict(place), body=_comment_text(defect)))
            if len(drafts) == MOST_COMMENTS:
                break
        return drafts

    def _summary_text(self, threads: Threads, unexamined: list[Raised]) -> str:
        links = self._links(threads)
        # One that has a comment is remembered while it is open, even if it is no longer shown first.
        lesser = [d for d in self._defects.values() if d.id in links and d.status != "refuted"]
        titles = {defect.id: one_line(defect.title, LONGEST_TITLE) for defect in (*self._first, *lesser)}
        raised = [*(Raised(id=name, title=title) for name, title in titles.items()), *unexamined]
        marker = markers.summary_marker(raised[:MOST_REMEMBERED])
        return marker + posted_summary(self._result, Conversation(self._commit, links, unexamined), marker)

    def _summarise(self, summary: Comment | None, account: str, text: str) -> Comment:
        if summary:
            return self._pull.edit_comment(summary, text) if _differs(summary, text) else summary
        added = self._pull.add_comment(text)
        if added.user and not added.is_by(account):
            # No later post would know it, and so each would say everything again.
            self._pull.delete_comment(added)
            raise InputError(f"The token posts as {added.user.login}, not {account}; pass that as --account.")
        return added


def _by_every_id(record: Result) -> dict[str, DefectAccount]:
    """With the ids that a defect had before the judges found several to be one."""
    told = read_result(record).defects
    accounts = {defect.id: defect for defect in told.every} if told else {}
    former = {c.earlier: accounts[d.id] for d in record.defects for c in d.claims if c.earlier}
    return accounts | former


def _followed(run: Run, record: Result) -> Iterator[Result]:
    """The stored runs before this one, newest first."""
    for _ in range(MOST_RUNS_BACK):
        if not record.follows:
            return
        try:
            record = Run(run.specs_dir, record.follows).result()
        except InputError:
            return
        yield record


def _comment_text(defect: DefectAccount) -> str:
    return markers.defect_marker(defect.id) + defect_comment(defect)


def _differs(comment: Comment, text: str) -> bool:
    return comment.body.split() != text.split()
