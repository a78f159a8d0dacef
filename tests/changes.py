"""A repository with a branch, and a panel that judges the change on it."""

import re

from tests.conftest import git
from tests.scripts import claim, review

INJECTION = """\
from flask import request


def find(cursor):
    name = request.args["name"]
    cursor.execute("SELECT * FROM users WHERE name = '" + name + "'")
    return cursor.fetchall()
"""
GUARD = '    if not user.is_admin:\n        raise PermissionError("admins only")\n'
WIPE = f"def wipe(user, db):\n{GUARD}    db.log(user)\n    db.drop_all()\n"


def filler(name, functions=10):
    """Four lines for each function."""
    return "".join(f"def {name}_{n}(rows):\n    return sum(rows) + {n}\n\n\n" for n in range(functions))


def write(folder, files):
    """None deletes a file."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files=None, message="Work"):
    write(folder, files or {})
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "-m", message)


def start(folder, files=None, *flags):
    """Commits the files on main, and switches to a new branch."""
    git(folder, "init", *flags)
    commit(folder, {".gitignore": ".specs\n"} | (files or {}), "Start")
    git(folder, "switch", "-c", "feature")


def at(path, line, quote):
    return [{"path": path, "line": line, "quote": quote}]


def claiming(path, line, quote):
    return [claim("It goes wrong", evidence=at(path, line, quote))]


def panel(claims=(), reviewing=lambda label: review(label), lookups=()):
    """Judges who give 5, quoting the longest line shown. Judge 1 makes the lookups and the claims."""

    def script(request):
        if request.round:
            return {"reviews": [reviewing(label) for label in request.labels]}
        if lookups and request.seat == 1 and not request.replies:
            return {"assessments": [], "lookups": list(lookups)}
        path, rows = re.search(
            r'^<file-\w+ path="(.*?)" .*\n((?:.*\n)*?)</file-', request.text, re.M
        ).groups()
        line, quote = max(re.findall(r"^(\d*)[-+~]?\| (.*)", rows, re.M), key=lambda row: len(row[1]))
        scored = {"evidence": at(path, int(line or 1), quote), "reason": "It reads well.", "score": 5}
        return {
            "assessments": [scored | {"criterion": name} for name in ("security", "clarity")],
            "defects": list(claims) if request.seat == 1 else [],
        }

    return script
