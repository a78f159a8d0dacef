"""Short codes for long URLs, kept in SQLite."""

import secrets
import sqlite3
import string
import time
from urllib.parse import urlsplit

ALPHABET = string.ascii_letters + string.digits
CODE_LENGTH = 7
SCHEMA = """CREATE TABLE IF NOT EXISTS links (
    code TEXT PRIMARY KEY, url TEXT NOT NULL, expires REAL, visits INTEGER NOT NULL DEFAULT 0
)"""


class Shortener:
    def __init__(self, path):
        self._db = sqlite3.connect(path)
        self._db.execute(SCHEMA)

    def shorten(self, url, alias=None, ttl=None):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError(f"{url!r} is not an http or https address")
        expires = None if ttl is None else time.time() + ttl
        while True:
            code = alias or "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH))
            if self._insert(code, url, expires):
                return code
            if alias:
                raise ValueError(f"the alias {alias!r} is taken")

    def resolve(self, code):
        url, _ = self._find(code)
        with self._db:
            self._db.execute("UPDATE links SET visits = visits + 1 WHERE code = ?", (code,))
        return url

    def visits(self, code):
        _, visits = self._find(code)
        return visits

    def delete(self, code):
        self._find(code)
        with self._db:
            self._db.execute("DELETE FROM links WHERE code = ?", (code,))

    def _insert(self, code, url, expires):
        with self._db:
            self._db.execute("DELETE FROM links WHERE expires <= ?", (time.time(),))
            added = self._db.execute("INSERT OR IGNORE INTO links VALUES (?, ?, ?, 0)", (code, url, expires))
        return added.rowcount == 1

    def _find(self, code):
        row = self._db.execute(
            "SELECT url, visits FROM links WHERE code = ? AND (expires IS NULL OR expires > ?)",
            (code, time.time()),
        ).fetchone()
        if row is None:
            raise KeyError(code)
        return row
