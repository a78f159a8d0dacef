"""`post`, against a loopback GitHub."""

import re
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from debate.account.defects import Reproduction
from debate.account.result import read_result
from debate.github import client
from debate.github.lines import renumbered
from debate.protocol.errors import InputError
from debate.protocol.result import Result
from debate.views.pull_request import Conversation, defect_comment, posted_summary
from tests.conftest import panel_flags, run
from tests.github_server import ACTIONS, LONGEST_BODY, NUMBER, REPOSITORY, TOKEN, Refusal
from tests.provider import Fault
from tests.pushes import OLDER, QUERY, at, claimed
from tests.scripts import PATH, SOURCE, examining, review

TITLE, SCENARIO = claimed()["title"], claimed()["scenario"]
UNEXAMINED = "Raised earlier, and not examined in this run"
OTHER = "src/orders.ts"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(client, "sleep", slept.append)
    return slept


@pytest.fixture
def specs(tmp_path, monkeypatch):
    """What the workflow's cache keeps."""
    monkeypatch.setenv("DEBATE_JUDGE_SPECS_DIR", str(tmp_path / "specs"))
    return tmp_path / "specs"


@pytest.fixture
def judge(github, pushes, provider, specs):
    def call(*flags):
        spec = pushes.checkout / "spec.yaml"
        return run(
            "evaluate", "--diff", "origin/main", "--spec", spec, *panel_flags(provider), "--json", *flags
        )

    return call


@pytest.fixture
def post(github):
    return lambda *flags: run("post", "--pr", NUMBER, "--commit", github.head, *flags)


@pytest.fixture
def job(judge, post):
    def call(*flags):
        judged = judge(*flags).json
        posted = post(judged["run"], "--json")
        assert posted.code == 0, posted.stderr
        return posted.json

    return call


def summary(github):
    [comment] = [each for each in github.comments if each["user"] == {"login": github.account}]
    return comment["body"]


def places(github):
    return [(each["path"], each["side"], each["line"], each["code"]) for each in github.line_comments]


def once(method, ending, *refusals):
    waiting = list(refusals)
    return lambda asked, path: (
        waiting.pop(0) if waiting and asked == method and path.endswith(ending) else None
    )


def test_over_three_pushes_a_defect_is_posted_once_stays_and_is_marked_fixed(github, pushes, job):
    pushes.first()
    [name] = job()["commented"]
    [comment], [first_summary] = github.line_comments, github.comments
    posted = comment["body"]
    assert places(github) == [(PATH, "RIGHT", 25, QUERY)]
    assert all(text in posted for text in (TITLE, SCENARIO, "confirmed by 3 of 3 judges"))
    assert comment["html_url"] in summary(github)
    assert SCENARIO not in summary(github)

    pushes.unrelated()
    assert job()["commented"] == []
    assert comment["body"] == posted
    assert all(text in summary(github) for text in ("1 defect to fix", "still there", github.head[:7]))

    pushes.fix()
    assert job()["updated"] == [name]
    assert f"**Fixed.** ~~Major: {TITLE}~~" in comment["body"]
    assert all(text in summary(github) for text in ("debate-judge: pass", "Fixed since the last run", name))
    assert (github.line_comments, github.comments, len(github.reviews)) == ([comment], [first_summary], 1)


def test_posting_again_writes_nothing(github, pushes, job, post):
    pushes.first()
    job()
    github.requests.clear()

    again = post()

    assert "0 new comments, 0 updated" in again.stdout
    assert github.writes == []


def test_a_fixed_defect_is_dropped_from_the_summary_and_reopened_if_it_returns(github, pushes, job):
    for step in (pushes.first, pushes.fix, lambda: pushes.push({OTHER: "export const a = 1;\n"})):
        step()
        job()
    [comment] = github.line_comments
    assert "**Fixed.**" in comment["body"]
    assert TITLE not in summary(github)

    pushes.first()
    job()

    assert github.line_comments == [comment]
    assert "Fixed." not in comment["body"]


def test_a_fix_is_marked_even_if_the_run_that_found_it_was_never_posted(github, pushes, job, judge):
    pushes.first()
    job()
    pushes.fix()
    judge()
    pushes.push({OTHER: "export const a = 1;\n"})

    job()

    assert "**Fixed.**" in github.line_comments[0]["body"]
    assert UNEXAMINED not in summary(github)


@pytest.mark.parametrize("reviewing", [lambda request, label: None, lambda request, label: Fault(400)])
def test_a_defect_is_not_marked_fixed_because_no_judge_answered(reviewing, github, pushes, provider, job):
    pushes.first()
    job()
    pushes.fix(reviewing=lambda request, label: None)
    script = provider.script
    provider.script = lambda request: (request.round and reviewing(request, "")) or script(request)

    job()

    [comment] = github.line_comments
    assert "not examined" in comment["body"]
    assert "Fixed" not in comment["body"] + summary(github)


def test_a_defect_that_is_refuted_on_unchanged_code_is_withdrawn_and_not_fixed(github, pushes, job):
    pushes.first()
    job()
    pushes.unrelated(reviewing=lambda request, label: review(label, "refute", evidence=at(QUERY, 26)))

    job()

    assert "**Withdrawn.**" in github.line_comments[0]["body"]


def test_defects_that_are_merged_keep_their_comments_and_are_both_marked_fixed(github, pushes, job):
    pushes.first(claimed(), claimed("The first row is taken", "return rows[0];", 29))
    job()
    pushes.unrelated(reviewing=lambda request, label: review(label, same_as="D1", introduced=True))
    job()
    pushes.fix()

    job()

    assert ["**Fixed.**" in comment["body"] for comment in github.line_comments] == [True, True]


def test_without_the_cache_nothing_is_posted_twice(github, pushes, job, specs):
    pushes.first()
    job()
    shutil.rmtree(specs)
    pushes.unrelated(claims=[claimed("Anyone reads anyone", line=26)])

    job()

    assert len(github.line_comments) == 1
    assert UNEXAMINED not in summary(github)


def test_without_the_cache_earlier_defects_stay_listed_and_are_not_fixed(github, pushes, job, specs):
    pushes.first(claimed(), claimed("The limit is too low", "limit2 = 2", 2))
    job()
    posted = github.line_comments[0]["body"]
    shutil.rmtree(specs)

    for step in (pushes.fix, lambda: pushes.push({OTHER: "export const a = 1;\n"})):
        step()
        job()
        assert [comment["body"] for comment in github.line_comments] == [posted]
        listed = summary(github).partition(UNEXAMINED)[2]
        assert all(title in listed for title in (TITLE, "The limit is too low"))


def test_a_line_is_numbered_as_in_the_head_and_not_as_in_the_merge(github, pushes, job):
    pushes.first(claimed(line=28))
    pushes.to_main({PATH: "// One.\n// Two.\n// Three.\n" + OLDER})
    pushes.check_out()

    job()

    assert f"{PATH}:28" in summary(github)
    assert places(github) == [(PATH, "RIGHT", 25, QUERY)]


def test_a_line_with_a_masked_secret_in_a_file_with_crlf_gets_its_comment(github, pushes, job):
    key = "AKIA" + "Q7RZ2M4XKD9WTB3H"
    pushes.push({PATH: OLDER + SOURCE, "src/my keys#1.ts": f'// Keys.\r\nconst key = "{key}";\r\n'})

    job()

    assert [place[:3] for place in places(github)] == [("src/my keys#1.ts", "RIGHT", 2)]
    assert key not in github.line_comments[0]["body"] + summary(github)


def test_a_removed_guard_gets_its_comment_where_it_stood_and_a_deleted_file_on_the_left(github, pushes, job):
    guard = "requireOwner(id);"
    guarded = SOURCE.replace("  const rows", f"  {guard}\n  const rows")
    pushes.to_main({PATH: OLDER + guarded, OTHER: "// Orders.\napp.use(checkLogin);\n"})
    claims = [claimed(quote=guard), claimed("Nobody logs in", "app.use(checkLogin);", 2, OTHER)]
    pushes.push({PATH: OLDER + SOURCE, OTHER: None}, claims)

    job()

    assert sorted(places(github)) == [(PATH, "RIGHT", 25, QUERY), (OTHER, "LEFT", 2, "app.use(checkLogin);")]


def test_a_run_from_a_subfolder_is_posted_with_the_repositorys_paths(github, pushes, job, monkeypatch):
    pushes.first(claimed(path="api/users.ts"))
    monkeypatch.chdir("src")

    job()

    assert places(github) == [(PATH, "RIGHT", 25, QUERY)]


@given(st.lists(st.sampled_from("abc")), st.lists(st.sampled_from("abc")))
def test_renumbering_pairs_only_equal_lines_and_keeps_their_order(judged, head):
    pairs = sorted(renumbered(judged, head).items())

    assert all(judged[one - 1] == head[other - 1] for one, other in pairs)
    assert [other for _, other in pairs] == sorted({other for _, other in pairs})


@given(st.integers(0, 40), st.sets(st.integers(0, 40)))
def test_renumbering_undoes_whatever_main_inserted(size, inserted):
    head = [f"line {number}" for number in range(size)]
    judged = [text for at, line in enumerate(head) for text in (["main"] * (at in inserted) + [line])]

    assert renumbered(judged, head) == {judged.index(line) + 1: at + 1 for at, line in enumerate(head)}


@pytest.mark.parametrize("cause", ["outside the diff", "no patch", "refused with 422"])
def test_a_defect_that_cannot_go_on_its_line_is_described_in_the_summary(cause, github, pushes, job):
    path, line = (PATH, 2) if cause == "outside the diff" else (OTHER, 1)
    apart = claimed("The limit is too low", "limit2 = 2", line, path, scenario="Three items fail.")
    pushes.push({PATH: OLDER + SOURCE, OTHER: "export const limit2 = 2;\n"}, [claimed(), apart])
    {"no patch": github.large_files, "refused with 422": github.closed_files}.get(cause, set()).add(OTHER)

    for _ in range(2):
        assert len(job()["in_summary"]) == 1
        assert places(github) == [(PATH, "RIGHT", 25, QUERY)]
        assert all(
            text in summary(github) for text in ("2 defects to fix", "Three items fail.", f"{path}:{line}")
        )


def test_only_the_defects_that_are_shown_first_get_comments(github, pushes, job):
    pushes.first(reviewing=lambda request, label: review(label, severity="minor", would_fix=10))

    job()

    assert (github.line_comments, github.reviews) == ([], [])
    assert "1 other confirmed" in summary(github)


def test_comments_and_files_are_found_past_the_first_page(github, pushes, job):
    for comments in (github.comments, github.line_comments):
        for _ in range(230):
            github.comment(comments, "Looks good.", "reader")
    pushes.push(
        {PATH: OLDER + SOURCE} | {f"a/{n}/package-lock.json": f"[{n}]\n" for n in range(120)}, [claimed()]
    )

    assert [len(job()["commented"]) for _ in range(2)] == [1, 0]
    assert (len(github.comments), len(github.line_comments)) == (231, 231)


@pytest.mark.parametrize("account", [ACTIONS, "maintainer"])
@pytest.mark.parametrize("forger", ["stranger", None])
def test_markers_count_only_in_the_posting_accounts_comments(account, forger, github, pushes, job):
    github.account = account
    pushes.first()
    job()
    copies = [github.comments[0], github.line_comments[0]]
    for copy in copies:
        copy["user"] = forger and {"login": forger}
    bodies = [copy["body"] for copy in copies]

    assert len(job()["commented"]) == 1
    assert (len(github.comments), len(github.line_comments)) == (2, 2)
    assert [copy["body"] for copy in copies] == bodies


def test_a_marker_counts_only_at_the_start_of_a_comment(github, pushes, job):
    pushes.first()
    job()
    for comment in (*github.comments, *github.line_comments):
        comment["body"] = f"Another tool quotes:\n{comment['body']}"

    job()

    assert (len(github.comments), len(github.line_comments)) == (2, 2)


def test_a_summary_whose_marker_was_damaged_is_still_updated(github, pushes, job):
    pushes.first()
    job()
    github.comments[0]["body"] = "<!-- debate-judge summary abcde -->"

    job()

    assert TITLE in summary(github)


def test_an_app_must_name_its_account(github, pushes, judge, post):
    github.account = "our-app[bot]"
    pushes.first()
    judge()

    refused = post()

    assert (refused.code, github.comments, github.line_comments) == (2, [], [])
    assert "posts as our-app[bot]" in refused.stderr
    assert [post("--account", "our-app[bot]").code for _ in range(2)] == [0, 0]
    assert (len(github.comments), len(github.line_comments)) == (1, 1)


def test_a_job_that_a_newer_push_has_overtaken_posts_nothing(github, pushes, judge, post):
    pushes.first()
    judge()
    judged = github.head
    pushes.fix()

    late = post("--commit", judged)

    assert (late.code, github.writes) == (0, [])
    assert f"is now at {github.head}" in late.stdout


SECONDARY = "You have exceeded a secondary rate limit."


def spent(seconds):
    reset = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds}
    return Refusal(403, "API rate limit exceeded for installation.", reset)


@pytest.mark.parametrize(
    ("refusals", "expected"),
    [
        (lambda: [Refusal(403, SECONDARY, {"retry-after": 7})], [7]),
        (lambda: [Refusal(403, SECONDARY), Refusal(429, SECONDARY)], [60, 120]),
        (lambda: [spent(100)], [pytest.approx(100, abs=30)]),
        (lambda: [Refusal(502, "Bad Gateway")], [1]),
    ],
    ids=["retry-after", "secondary", "primary", "server error"],
)
def test_a_limit_is_waited_out(refusals, expected, github, pushes, judge, post, waits):
    pushes.first()
    judge()
    github.refuse = once("POST", "/reviews", *refusals())

    assert post().code == 0
    assert waits == expected
    assert (len(github.comments), len(github.line_comments)) == (1, 1)


@pytest.mark.parametrize(
    ("refusal", "expected"), [(lambda: spent(3000), []), (lambda: Refusal(429, SECONDARY), [60, 120, 240])]
)
def test_waiting_is_bounded_and_the_summary_has_the_defect(
    refusal, expected, github, pushes, judge, post, waits
):
    pushes.first()
    judge()
    github.refuse = once("POST", "/reviews", *[refusal()] * 10)

    stopped = post()

    assert (stopped.code, waits) == (4, expected)
    assert re.search("rate limit.*post again", stopped.stderr)
    assert SCENARIO in summary(github)


@pytest.mark.parametrize("ending", ["/reviews", "/comments"])
def test_a_write_whose_answer_is_lost_is_not_repeated(ending, github, pushes, job, waits):
    pushes.first()
    github.refuse = once("POST", ending, Refusal(504, "Gateway Timeout", carried_out=True))

    job()

    assert (len(waits), len(github.comments), len(github.line_comments)) == (1, 1, 1)


def test_a_read_only_token_is_named_and_not_tried_again(github, pushes, judge, post):
    pushes.first()
    judge()
    github.read_only = True

    refused = post()

    assert (refused.code, len(github.writes)) == (4, 1)
    assert "`pull-requests: write`" in refused.stderr


@pytest.mark.parametrize(
    ("token", "flags", "code", "said"),
    [
        ("", [], 2, "Set GITHUB_TOKEN"),
        (f"{TOKEN}\nX: y", [], 2, "Set GITHUB_TOKEN"),
        (f"{TOKEN}-expired", [], 4, "check GITHUB_TOKEN"),
        (TOKEN, ["--pr", 8], 4, "check --repo, --pr"),
        (TOKEN, ["--repo", "example/shop/../other"], 2, "OWNER/NAME"),
        (TOKEN, ["--commit", "main"], 2, "commit's hash"),
        (TOKEN, ["no-such-run"], 2, "No run matches"),
    ],
)
def test_bad_input_is_named(token, flags, code, said, github, pushes, judge, post, monkeypatch):
    pushes.first()
    judge()
    monkeypatch.setenv("GITHUB_TOKEN", token)

    refused = post(*flags)

    assert (refused.code, github.writes) == (code, [])
    assert said in refused.stderr
    assert TOKEN not in refused.stderr


@pytest.mark.parametrize("url", ["http://github.invalid", "https://me:secret@github.invalid", "github", ""])
def test_the_token_goes_only_to_a_private_address(url):
    # Making the client opens no connection.
    with pytest.raises(InputError, match="https address"):
        client.PullRequest(url, TOKEN, REPOSITORY, NUMBER)


def test_a_redirect_is_not_followed(github, pushes, judge, post):
    pushes.first()
    judge()
    github.refuse = once("GET", "", Refusal(301, "Moved Permanently", {"Location": f"{github.url}/moved"}))

    assert (post().code, len(github.requests)) == (4, 1)


def test_the_token_is_never_stored_or_printed(github, pushes, job, post, specs):
    pushes.first()
    job()
    github.refuse = once("GET", "", Refusal(400, f"Cannot parse {TOKEN}\n::error::"))

    refused = post()

    assert "Cannot parse [masked] " in refused.stderr
    assert refused.stderr.count("\n") == 1
    assert not any(TOKEN.encode() in path.read_bytes() for path in specs.rglob("*") if path.is_file())


def test_judges_text_stays_text(github, pushes, job, specs):
    hostile = "@team #12 <img src=x> ](x) ![a](b) --> ~~"
    hostile += "\n::error::no\n```suggestion\n<!-- debate-judge defect a -->"
    words = {"scenario": hostile, "fix": hostile}
    pushes.first(claimed(hostile, **words), claimed(hostile, "limit2 = 2", 2, **words))
    job()
    bodies = [summary(github), github.line_comments[0]["body"]]
    shutil.rmtree(specs)
    pushes.fix()
    job()

    for body in (*bodies, summary(github)):
        text = body.partition("\n")[2]
        page = MarkdownIt().render(text)
        assert "&lt;img src=x&gt;" in page
        assert not re.search(r"<img|<!--|@team|#12|::error|language-suggestion", page)
        assert set(re.findall('href="(.*?)"', page)) <= {github.line_comments[0]["html_url"]}


def test_long_text_fits_githubs_limit(github, pushes, provider, job):
    long = "@<" * 2000
    pushes.push({PATH: OLDER + SOURCE, OTHER: "".join(f"run(step{n}, go);\n" for n in range(45))})
    claims = [
        claimed(f"{n} {long}", f"run(step{n}, go);", n + 1, OTHER, scenario=long, fix=long) for n in range(45)
    ]
    provider.script = examining({seat: claims[seat - 1 :: 3] for seat in (1, 2, 3)}, line=3)

    posted = job()

    assert (len(posted["commented"]), len(posted["in_summary"]), len(github.reviews)) == (30, 15, 1)
    assert all(name in summary(github) for name in posted["commented"] + posted["in_summary"])


def test_a_summary_that_cannot_fit_is_cut_and_says_so(pushes, judge):
    pushes.first()
    result = Result.model_validate(judge().json)
    wide = "\N{COLLISION SYMBOL}" * 1000
    many = [result.defects[0].model_copy(update={"id": f"{n:06}", "title": wide}) for n in range(200)]
    links = dict.fromkeys((defect.id for defect in many), "link")

    text = posted_summary(
        read_result(result.model_copy(update={"defects": many})), Conversation(links=links), "x" * 20_000
    )

    assert 20_000 + len(text.encode()) < LONGEST_BODY
    assert "200 defects to fix" in text
    assert "left out to fit in one comment" in text


@pytest.mark.parametrize(("lines", "shown"), [(1, True), (10_000, False)])
def test_a_comment_has_the_reproduction_if_it_fits(lines, shown, pushes, judge):
    pushes.first()
    [defect] = read_result(Result.model_validate(judge().json)).defects.first
    proof = Reproduction(path="a.py", program="assert False\n" * lines, command="python a.py", output="No.")

    text = defect_comment(defect.model_copy(update={"reproduction": proof}))

    assert (SCENARIO in text, "python a.py" in text, len(text) < LONGEST_BODY) == (True, shown, True)
