"""Entries to compare, and a panel that scores them as it is told."""

import re

DIMENSIONS = ("functionality", "security", "tests", "overengineering", "dead_code")
REQUIREMENTS = "# Greeter\n\n- It greets by name.\n- It never crashes.\n"
CONTESTED = {"a": {"rest": 4, "security": [(1, 5, 5)]}, "b": {"rest": 4, "security": 3}}


class Panel:
    """Scores entries by the marker in their code. A score is a number, or a tuple by seat for each round."""

    def __init__(self, scores, prefers=None):
        self.scores, self.prefers = scores, prefers

    def __call__(self, request):
        shown = re.findall(r'path="(\S*?main\.py)".*\n1\| MARK = "(\w+)"', request.text)
        path, mark = shown[0]
        evidence = [{"path": path, "line": 1, "quote": f'MARK = "{mark}"'}]
        if request.kind == "survey":
            found = {"id": "R1", "status": "implemented", "evidence": evidence}
            return {"requirements": [found, {"id": "R2", "status": "missing", "evidence": []}]}
        if len(shown) == 2:
            scores = {"preference": 5 if self.prefers in (mark, "first") else 1 if self.prefers else 3}
        else:
            given = self.scores[mark]
            given = given if isinstance(given, dict) else {"rest": given}
            scores = {name: self._score(given.get(name, given["rest"]), request) for name in DIMENSIONS}
        return {
            "assessments": [
                {"criterion": c, "score": s, "reason": f"{s} it is.", "evidence": evidence}
                for c, s in scores.items()
            ]
        }

    @staticmethod
    def _score(given, request):
        return (
            given[min(request.round, len(given) - 1)][request.seat - 1] if isinstance(given, list) else given
        )


def write_entry(folder, mark):
    folder.mkdir(exist_ok=True)
    (folder / "main.py").write_text(f'MARK = "{mark}"\n')
