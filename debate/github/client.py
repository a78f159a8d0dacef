"""One pull request, through GitHub's REST API."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import sleep, time
from typing import Any, Literal, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from debate.models.providers import is_loopback
from debate.protocol.errors import InputError, UnfinishedError
from debate.protocol.record import Record
from debate.protocol.text import one_line
from debate.subject.screening import MASK

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

API_VERSION = "2022-11-28"
ACTIONS_ACCOUNT = "github-actions[bot]"
TIMEOUT_SECONDS = 30
ATTEMPTS = 4
# What GitHub asks for when a secondary limit names no time.
RATE_LIMIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 240
PAGE_SIZE = 100
MOST_PAGES = 100
PERMISSIONS = "it needs `pull-requests: write` and `contents: read`, and a fork's job can only read"


class User(Record):
    login: str


class Comment(Record):
    id: int
    body: str
    # None if the account was deleted.
    user: User | None
    html_url: str

    def is_by(self, account: str) -> bool:
        return self.user is not None and self.user.login.casefold() == account.casefold()


class ChangedFile(Record):
    filename: str
    # GitHub sends none for a binary file or a very large change.
    patch: str = ""


class Commit(Record):
    sha: str


class Pull(Record):
    head: Commit


class Place(Record):
    path: str
    line: int
    side: Literal["LEFT", "RIGHT"]


class Draft(Place):
    body: str


class RefusedError(UnfinishedError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class PassingError(UnfinishedError):
    """A later try may work. `asked` is the wait that GitHub names, and `least` the first wait otherwise."""

    def __init__(self, cause: str, least: float = 1, asked: float | None = None) -> None:
        when = "later" if asked is None else f"in {asked:,.0f} seconds"
        super().__init__(f"{cause}; post again {when}, which repeats nothing.")
        self.least, self.asked = least, asked


def retried(work: Callable[[], T]) -> T:
    """`work` must read before it writes, since a request that failed may still have been carried out."""
    return Retrying(
        retry=retry_if_exception_type(PassingError),
        wait=_seconds_to_wait,
        stop=lambda state: state.attempt_number >= ATTEMPTS or state.upcoming_sleep > LONGEST_WAIT_SECONDS,
        sleep=sleep,
        reraise=True,
    )(work)


class PullRequest:
    def __init__(self, api_url: str, token: str, repository: str, number: int) -> None:
        if not re.fullmatch(r"[\w-]+/(?!\.\.?$)[\w.-]+", repository, re.ASCII):
            raise InputError(f"--repo must be OWNER/NAME, not '{repository}'.")
        # An HTTP library would quote a malformed header in its error.
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError("Set GITHUB_TOKEN to a token that may write to pull requests.")
        self.name = f"{repository}#{number}"
        self._token = token
        self._repository = f"repos/{repository}"
        self._pull = f"{self._repository}/pulls/{number}"
        self._issue = f"{self._repository}/issues/{number}"
        headers = {"Authorization": f"Bearer {token}", "X-GitHub-Api-Version": API_VERSION}
        self._http = httpx.Client(base_url=_checked(api_url), headers=headers, timeout=TIMEOUT_SECONDS)

    def close(self) -> None:
        self._http.close()

    def account(self) -> str:
        try:
            return self._one(User, "GET", "user").login
        except RefusedError as error:
            # The token of a workflow or an app may not ask who it is.
            if error.status != 403:
                raise
        return ACTIONS_ACCOUNT

    def head(self) -> str:
        return self._one(Pull, "GET", self._pull).head.sha

    def patches(self) -> dict[str, str]:
        return {file.filename: file.patch for file in self._all(ChangedFile, f"{self._pull}/files")}

    def content(self, path: str, commit: str) -> bytes:
        """Empty if there is no such file."""
        try:
            url = f"{self._repository}/contents/{quote(path)}"
            return self._send("GET", url, "raw+json", params={"ref": commit}).content
        except RefusedError as error:
            if error.status != 404:
                raise
        return b""

    def comments(self) -> list[Comment]:
        return list(self._all(Comment, f"{self._issue}/comments"))

    def add_comment(self, body: str) -> Comment:
        return self._one(Comment, "POST", f"{self._issue}/comments", json={"body": body})

    def edit_comment(self, comment: Comment, body: str) -> Comment:
        url = f"{self._repository}/issues/comments/{comment.id}"
        return self._one(Comment, "PATCH", url, json={"body": body})

    def delete_comment(self, comment: Comment) -> None:
        self._send("DELETE", f"{self._repository}/issues/comments/{comment.id}")

    def line_comments(self) -> list[Comment]:
        return list(self._all(Comment, f"{self._pull}/comments"))

    def edit_line_comment(self, comment: Comment, body: str) -> None:
        self._send("PATCH", f"{self._repository}/pulls/comments/{comment.id}", json={"body": body})

    def add_review(self, commit: str, body: str, drafts: Sequence[Draft]) -> bool:
        """False if GitHub refuses any of the lines. It then posts none, and does not say which it was."""
        comments = [draft.model_dump() for draft in drafts]
        review = {"commit_id": commit, "event": "COMMENT", "body": body, "comments": comments}
        return self._accepts(f"{self._pull}/reviews", review)

    def add_line_comment(self, commit: str, draft: Draft) -> bool:
        return self._accepts(f"{self._pull}/comments", {"commit_id": commit, **draft.model_dump()})

    def _accepts(self, url: str, document: object) -> bool:
        try:
            self._send("POST", url, json=document)
        except RefusedError as error:
            if error.status != 422:
                raise
            return False
        return True

    def _one(self, kind: type[M], method: str, url: str, **sent: Any) -> M:
        response = self._send(method, url, **sent)
        with suppress(ValueError):
            return kind.model_validate_json(response.content)
        raise self._not_github()

    def _all(self, kind: type[M], url: str) -> Iterator[M]:
        # By number, not by following the link, so that the token goes to no address but the given one.
        for page in range(1, MOST_PAGES + 1):
            response = self._send("GET", url, params={"per_page": PAGE_SIZE, "page": page})
            try:
                yield from [kind.model_validate(item) for item in response.json()]
            except (ValueError, TypeError):
                raise self._not_github() from None
            if "next" not in response.links:
                return
        raise InputError(f"{self.name} is past the limit of {MOST_PAGES * PAGE_SIZE:,} comments or files.")

    def _not_github(self) -> InputError:
        return InputError(f"{self._http.base_url} does not answer as GitHub's API does; check --api-url.")

    def _send(self, method: str, url: str, media: str = "", **sent: Any) -> httpx.Response:
        accept = f"application/vnd.github.{media}" if media else "application/vnd.github+json"
        try:
            response = self._http.request(method, url, headers={"Accept": accept}, **sent)
        except httpx.RequestError as error:
            raise PassingError(f"{self._http.base_url} did not answer ({type(error).__name__})") from None
        if not response.is_success:
            raise self._failure(response)
        return response

    def _failure(self, response: httpx.Response) -> UnfinishedError:
        status, said = response.status_code, response.reason_phrase
        with suppress(ValueError, LookupError, TypeError):
            said = str(response.json()["message"])
        asked = _asked_wait(response.headers)
        limited = status == 429 or (status == 403 and (asked is not None or "rate limit" in said.lower()))
        said = one_line(f"{status}: {said}".replace(self._token, MASK), 200)
        if limited:
            return PassingError(f"GitHub's rate limit was reached ({said})", RATE_LIMIT_SECONDS, asked)
        if status >= 500:
            return PassingError(f"GitHub failed ({said})")
        messages = {
            401: f"GitHub refused the token ({said}); check GITHUB_TOKEN.",
            403: f"The token may not post to {self.name} ({said}); {PERMISSIONS}.",
            404: f"GitHub shows this token no {self.name} ({said}); check --repo, --pr and the token.",
        }
        other = f"GitHub refused a request about {self.name} ({said}); check --repo and --api-url."
        return RefusedError(messages.get(status, other), status)


def _checked(api_url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(api_url)
        is_private = url.scheme == "https" or (url.scheme == "http" and is_loopback(api_url))
        if is_private and url.host and not url.userinfo:
            return url
    raise InputError("--api-url must be an https address with no login in it, since the token is sent there.")


def _asked_wait(headers: httpx.Headers) -> float | None:
    with suppress(KeyError, ValueError):
        return max(int(headers["retry-after"]), 0)
    with suppress(KeyError, ValueError):
        if headers["x-ratelimit-remaining"] == "0":
            return max(int(headers["x-ratelimit-reset"]) - time(), 0) + 1
    return None


def _seconds_to_wait(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, PassingError)
    return error.least * 2.0 ** (state.attempt_number - 1) if error.asked is None else error.asked
