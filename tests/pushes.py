"""A pull request that is pushed to, and checked out afresh for each job as actions/checkout does it."""

import shutil

from tests.conftest import git
from tests.github_server import BRANCH
from tests.scripts import PATH, SOURCE, SPEC, cite, claim, examining, review

QUERY = cite()["quote"]
MENDED = "const rows = await db.query(sql, [ownId(id)]);"
# What the file holds on main. The pull request adds SOURCE after it.
OLDER = "".join(f"export const limit{number} = {number};\n" for number in range(1, 21))


def at(quote, line=25, path=PATH):
    return [{"path": path, "line": line, "quote": quote}]


def claimed(title="The id is not checked", quote=QUERY, line=25, path=PATH, **more):
    return claim(title, evidence=at(quote, line, path), **more)


def confirming(request, label):
    return review(label, introduced=True)


def finding_it_mended(request, label):
    return review(label, "refute", evidence=at(MENDED))


class Pushes:
    def __init__(self, folder, provider, monkeypatch):
        self.origin, self.checkout = folder / "origin", folder / "checkout"
        self._provider, self._monkeypatch = provider, monkeypatch
        self.origin.mkdir()
        git(self.origin, "init")
        self._commit({PATH: OLDER, "spec.yaml": SPEC})

    def to_main(self, files):
        git(self.origin, "switch", "main")
        self._commit(files)

    def push(self, files, claims=(), reviewing=confirming):
        """Judge 1 will make the claims, and all will review alike. A file of None is deleted."""
        exists = git(self.origin, "branch", "--list", BRANCH)
        git(self.origin, "switch", *([] if exists else ["--create"]), BRANCH)
        self._commit(files)
        self._provider.script = examining({1: list(claims)}, reviewing, line=3)
        self.check_out()

    def check_out(self):
        """The head merged into main, on no branch."""
        self._monkeypatch.chdir(self.origin)
        shutil.rmtree(self.checkout, ignore_errors=True)
        git(self.origin, "clone", ".", str(self.checkout))
        git(self.checkout, "switch", "--detach", "origin/main")
        git(self.checkout, "merge", "--no-ff", "--no-edit", f"origin/{BRANCH}")
        self._monkeypatch.chdir(self.checkout)

    def _commit(self, files):
        for name, text in files.items():
            path = self.origin / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_text(text, encoding="utf-8", newline="")
        git(self.origin, "add", "--all")
        git(self.origin, "commit", "--message", "Work")

    def first(self, *claims, **options):
        self.push({PATH: OLDER + SOURCE}, claims or [claimed()], **options)

    def unrelated(self, **options):
        self.push({PATH: OLDER + "// Users.\n" + SOURCE}, **options)

    def fix(self, reviewing=finding_it_mended):
        self.push({PATH: OLDER + SOURCE.replace(QUERY, MENDED)}, reviewing=reviewing)
