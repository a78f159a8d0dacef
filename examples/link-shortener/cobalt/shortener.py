"""Link shortener."""

import random
import sqlite3
import string


class Shortener:
    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.execute("CREATE TABLE IF NOT EXISTS links (code TEXT, url TEXT, visits INTEGER)")

    def shorten(self, url, alias=None):
        if not url.startswith("http"):
            raise ValueError("bad url")
        if alias:
            if self.db.execute(f"SELECT 1 FROM links WHERE code = '{alias}'").fetchone():
                raise ValueError("alias taken")
            code = alias
        else:
            code = "".join(random.choices(string.ascii_letters + string.digits, k=7))
        self.db.execute(f"INSERT INTO links VALUES ('{code}', '{url}', 0)")
        return code

    def resolve(self, code):
        row = self.db.execute(f"SELECT url FROM links WHERE code = '{code}'").fetchone()
        if not row:
            raise KeyError(code)
        self.db.execute(f"UPDATE links SET visits = visits + 1 WHERE code = '{code}'")
        return row[0]

    def visits(self, code):
        row = self.db.execute(f"SELECT visits FROM links WHERE code = '{code}'").fetchone()
        if not row:
            raise KeyError(code)
        return row[0]

    def delete(self, code):
        cursor = self.db.execute(f"DELETE FROM links WHERE code = '{code}'")
        if cursor.rowcount == 0:
            raise KeyError(code)
