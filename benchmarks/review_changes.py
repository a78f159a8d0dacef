"""The changes that `benchmarks.reviews` judges, and their checkouts."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from itertools import islice

import click

# The copy's pull request, and the one in cal.com that it repeats.
PULLS = {2: 8087, 3: 10600, 4: 10967, 5: 22345, 6: 7232, 7: 8330, 8: 11059, 9: 14943, 10: 14740, 11: 22532}
# The newest commit of cal.com's own history in the copy.
UPSTREAM = "c88ed8cae700694e8fbd058581e2333c2e34194f"
# The newest commits are passed over, since a fault in them has had no time to be named.
TOO_RECENT = 1000
ORDINARY = 10


@dataclass(frozen=True)
class Change:
    name: str
    commit: str


def git(folder, *arguments, given="", **environment):
    done = subprocess.run(
        ["git", "-C", str(folder), *arguments],
        input=given,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env=os.environ | {"GIT_CONFIG_GLOBAL": os.devnull} | environment,
    )
    if done.returncode:
        raise click.ClickException(f"git {arguments[0]} failed in {folder}: {done.stderr.strip()}")
    return done.stdout


def faulty_change(code, number):
    return Change(f"change-{number}", git(code, "rev-parse", "--verify", f"refs/pull/{number}/head").strip())


def ordinary_changes(code, newest=UPSTREAM, too_recent=TOO_RECENT):
    """Going back along first parents from `newest`, and past the `too_recent`, the first ten commits that:

    - end their subject with a pull request's number, which is not one of `PULLS`;
    - add and remove 20 to 200 lines of TypeScript, and touch at most 8 files of any kind;
    - no later commit names by number, hash or title, as a revert does.
    """
    log = git(code, "log", "--first-parent", "-z", "--format=%H%n%B", newest)
    history = [entry.partition("\n")[::2] for entry in log.split("\0") if entry]
    commits = (
        commit
        for age, (commit, message) in enumerate(history)
        if age >= too_recent and _has_no_known_fault(commit, message, history[:age])
        if _has_ordinary_size(code, commit)
    )
    return [Change(f"ordinary-{n}", commit) for n, commit in enumerate(islice(commits, ORDINARY), 1)]


def _has_no_known_fault(commit, message, later):
    subject = re.fullmatch(r"(.+) \(#(\d+)\)", message.partition("\n")[0])
    if not subject or int(subject[2]) in PULLS.values():
        return False
    mention = re.compile(rf'(#|pull/){subject[2]}\b|{commit[:7]}|[Rr]evert:? "?{re.escape(subject[1])}')
    return not any(mention.search(text) for _, text in later)


def _has_ordinary_size(code, commit):
    if len(git(code, "diff-tree", "-r", "--name-only", f"{commit}^", commit).splitlines()) > 8:
        return False
    rows = git(code, "diff-tree", "-r", "--numstat", f"{commit}^", commit, "--", "*.ts", "*.tsx")
    counts = [count for row in rows.splitlines() for count in row.split("\t")[:2]]
    return 20 <= sum(int(count) for count in counts if count.isdigit()) <= 200


def check_out(code, change, work):
    """A repository of two commits, the parent and the change, that borrows the objects of `code`.

    Files whose content `code` lacks are left out of both, so the commits have new hashes.
    """
    folder = work / "checkouts" / change.name
    if folder.exists():
        return folder
    draft = folder.with_suffix(".partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    git(draft, "init", "--quiet", "--initial-branch", change.name)
    objects = git(code, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (draft / ".git/objects/info/alternates").write_text(objects)

    commits = [f"{change.commit}^", change.commit]
    listed = git(draft, "rev-list", "--objects", "--no-walk", "--missing=print", *commits).splitlines()
    missing = {line[1:] for line in listed if line.startswith("?")}
    entries = [entry for commit in commits for entry in git(draft, "ls-tree", "-rz", commit).split("\0")[:-1]]
    absent = {entry.partition("\t")[2] for entry in entries if entry.split()[2] in missing}
    parent = _copy_commit(draft, commits[0], absent)
    git(draft, "update-ref", "HEAD", _copy_commit(draft, commits[1], absent, "-p", parent))
    git(draft, "reset", "--quiet", "--hard")
    return draft.rename(folder)


def _copy_commit(folder, commit, absent, *parent):
    git(folder, "read-tree", commit)
    git(folder, "update-index", "--force-remove", "-z", "--stdin", given="".join(f"{p}\0" for p in absent))
    *author, message = git(folder, "log", "-1", "--format=%an%n%ae%n%aI%n%B", commit).split("\n", 3)
    identity = {
        f"GIT_{role}_{field}": value
        for role in ("AUTHOR", "COMMITTER")
        for field, value in zip(("NAME", "EMAIL", "DATE"), author, strict=True)
    }
    tree = git(folder, "write-tree").strip()
    return git(folder, "commit-tree", tree, *parent, given=message, **identity).strip()
