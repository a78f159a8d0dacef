"""One pull request on loopback, as GitHub's REST API documents it. Its diff comes from a real repository."""

import json
import re
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.conftest import git

REPOSITORY = "example/shop"
NUMBER = 7
TOKEN = "token-of-the-loopback-server"
BRANCH = "feature"
ACTIONS = "github-actions[bot]"
LONGEST_BODY = 65_536
FORBIDDEN = "Resource not accessible by integration"


@dataclass
class Refusal(Exception):
    status: int
    message: str
    headers: dict = field(default_factory=dict)
    # The request takes effect, and only its answer is lost.
    carried_out: bool = False


class GitHub(ThreadingHTTPServer):
    """`feature` is to be merged into `main`. `refuse` gets each method and path, and may return a Refusal."""

    daemon_threads = True

    def __init__(self, origin):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v3"
        self.origin = origin
        self.account = ACTIONS
        self.read_only = False
        self.refuse = lambda method, path: None
        # Files whose lines are refused although their patches show them, and files too large for a patch.
        self.closed_files, self.large_files = set(), set()
        self.requests, self.comments, self.line_comments, self.reviews = [], [], [], []
        self._ids = count(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def head(self):
        return git(self.origin, "rev-parse", BRANCH)

    @property
    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    def comment(self, into, body, login, **more):
        if not body or len(body) > LONGEST_BODY:
            raise Refusal(422, "Validation Failed")
        number = next(self._ids)
        user = login and {"login": login}
        into.append({"id": number, "body": body, "user": user, "html_url": f"{self.url}/c/{number}", **more})
        return into[-1]

    def answer(self, method, path, query, body, accept):
        if method != "GET" and self.read_only:
            raise Refusal(403, FORBIDDEN)
        if path == "/user":
            if self.account.endswith("[bot]"):
                raise Refusal(403, FORBIDDEN)
            return 200, {"login": self.account}
        match [method, *path.removeprefix(f"/repos/{REPOSITORY}/").split("/")]:
            case ["GET", "contents", *names] if accept == "application/vnd.github.raw+json":
                return 200, self._content(unquote("/".join(names)), query["ref"])
            case ["PATCH" | "DELETE", "issues" | "pulls" as kind, "comments", number]:
                return self._alter(self.comments if kind == "issues" else self.line_comments, number, body)
            case [_, _, number, *_] if number != str(NUMBER):
                pass
            case ["GET", "pulls", _]:
                return 200, {"number": NUMBER, "head": {"sha": self.head, "ref": BRANCH}}
            case ["GET", "pulls", _, "files"]:
                return 200, self._files(self.head)
            case ["GET", "issues" | "pulls" as kind, _, "comments"]:
                return 200, self.comments if kind == "issues" else self.line_comments
            case ["POST", "issues", _, "comments"]:
                return 201, self.comment(self.comments, body["body"], self.account)
            case ["POST", "pulls", _, "comments"]:
                return 201, self._on_lines(body.pop("commit_id"), [body])[0]
            case ["POST", "pulls", _, "reviews"]:
                if body["event"] != "COMMENT" or not body["body"]:
                    raise Refusal(422, "Unprocessable Entity")
                self._on_lines(body["commit_id"], body["comments"])
                self.reviews.append(body)
                return 200, {"id": next(self._ids), "state": "COMMENTED"}
        raise Refusal(404, "Not Found")

    def _content(self, path, commit):
        shown = subprocess.run(["git", "-C", self.origin, "show", f"{commit}:{path}"], capture_output=True)
        if shown.returncode:
            raise Refusal(404, "Not Found")
        return shown.stdout

    def _files(self, commit):
        files = []
        for part in re.split(r"^diff --git ", git(self.origin, "diff", f"main...{commit}"), flags=re.M)[1:]:
            name, (_, mark, hunks) = re.match(r"a/.* b/(.*)", part)[1], part.partition("\n@@")
            has_patch = mark and name not in self.large_files
            files.append({"filename": name} | ({"patch": f"@@{hunks}".rstrip("\n")} if has_patch else {}))
        return files

    def _on_lines(self, commit, drafts):
        """All of them or none. Each is stored with the text of its line, as `code`."""
        if commit not in git(self.origin, "rev-list", f"main..{BRANCH}").split():
            raise Refusal(422, "Unprocessable Entity")
        lines = {file["filename"]: _lines(file.get("patch", "")) for file in self._files(commit)}
        codes = [lines.get(draft["path"], {}).get((draft["side"], draft["line"])) for draft in drafts]
        if None in codes or any(
            draft["path"] in self.closed_files or len(draft["body"]) > LONGEST_BODY for draft in drafts
        ):
            raise Refusal(422, "Unprocessable Entity")
        return [
            self.comment(self.line_comments, login=self.account, code=code, **draft)
            for draft, code in zip(drafts, codes, strict=True)
        ]

    def _alter(self, comments, number, change):
        """As on GitHub, a token that may write can alter anyone's comment."""
        found = next((comment for comment in comments if str(comment["id"]) == number), None)
        if not found:
            raise Refusal(404, "Not Found")
        if change is None:
            comments.remove(found)
            return 204, b""
        if len(change["body"]) > LONGEST_BODY:
            raise Refusal(422, "Validation Failed")
        found["body"] = change["body"]
        return 200, found


def _lines(patch):
    """The text of each line that it shows, by side and number."""
    shown, numbers = {}, {}
    for line in patch.splitlines():
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            numbers = {"LEFT": int(header[1]), "RIGHT": int(header[2])}
        for side in {" ": ("LEFT", "RIGHT"), "-": ("LEFT",), "+": ("RIGHT",)}.get(line[:1], ()):
            shown[side, numbers[side]] = line[1:].strip()
            numbers[side] += 1
    return shown


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _handle(self):
        url, server = urlsplit(self.path), self.server
        path, query = url.path.removeprefix("/api/v3"), dict(parse_qsl(url.query))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        server.requests.append((self.command, path))
        try:
            if self.headers["Authorization"] != f"Bearer {TOKEN}":
                raise Refusal(401, "Bad credentials")
            if path == url.path:
                raise Refusal(404, "Not Found")
            refusal = server.refuse(self.command, path)
            if not refusal or refusal.carried_out:
                status, document = server.answer(self.command, path, query, body, self.headers["Accept"])
            if refusal:
                raise refusal
        except Refusal as refused:
            return self._send(refused.status, {"message": refused.message}, refused.headers)
        if not isinstance(document, list):
            return self._send(status, document, {})
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = {"Link": f'<{server.url}{path}?per_page={size}&page={page + 1}>; rel="next"'}
        return self._send(
            status, document[(page - 1) * size : page * size], link if document[page * size :] else {}
        )

    do_GET = do_POST = do_PATCH = do_DELETE = _handle

    def _send(self, status, document, headers):
        content = document if isinstance(document, bytes) else json.dumps(document).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), "x-ratelimit-remaining": 999, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)
