"""An extensible link management service."""

import secrets
import sqlite3
import string
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass
class ShortenerConfig:
    strategy: str = "random"
    code_length: int = 7
    cache_size: int = 1024
    shard_count: int = 1


class CodeStrategy(ABC):
    @abstractmethod
    def generate(self, config): ...


class RandomCodeStrategy(CodeStrategy):
    def generate(self, config):
        alphabet = string.ascii_letters + string.digits
        return "".join(secrets.choice(alphabet) for _ in range(config.code_length))


class CodeStrategyFactory:
    def create(self, config):
        return {"random": RandomCodeStrategy}[config.strategy]()


class StorageBackend(ABC):
    @abstractmethod
    def run(self, statement, *values): ...


class SqliteStorageBackend(StorageBackend):
    def __init__(self, path):
        self.connection = sqlite3.connect(path)
        self.run("CREATE TABLE IF NOT EXISTS links (code TEXT PRIMARY KEY, url, expires, visits)")

    def run(self, statement, *values):
        with self.connection:
            return self.connection.execute(statement, values).fetchone()


class EventBus:
    def __init__(self):
        self.listeners = []

    def publish(self, event, code):
        # TODO: deliver asynchronously
        for listener in self.listeners:
            listener(event, code)


def _shard_for(code, config):
    return sum(code.encode()) % config.shard_count


def _encode_base36(number):
    digits = ""
    while number:
        number, rest = divmod(number, 36)
        digits = (string.digits + string.ascii_lowercase)[rest] + digits
    return digits


class Shortener:
    def __init__(self, path, config=None, backend=None, events=None):
        self.config = config or ShortenerConfig()
        self.backend = backend or SqliteStorageBackend(path)
        self.events = events or EventBus()
        self.strategy = CodeStrategyFactory().create(self.config)

    def shorten(self, url, alias=None, ttl=None):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("invalid URL")
        code = alias or self.strategy.generate(self.config)
        expires = None if ttl is None else time.time() + ttl
        try:
            self.backend.run("INSERT INTO links VALUES (?, ?, ?, 0)", code, url, expires)
        except sqlite3.IntegrityError as error:
            raise ValueError("code is taken") from error
        self.events.publish("created", code)
        return code

    def resolve(self, code):
        # if code in self.cache:
        #     return self.cache[code]
        url = self._load(code)[0]
        self.backend.run("UPDATE links SET visits = visits + 1 WHERE code = ?", code)
        self.events.publish("resolved", code)
        return url

    def visits(self, code):
        return self._load(code)[1]

    def delete(self, code):
        self._load(code)
        self.backend.run("DELETE FROM links WHERE code = ?", code)
        self.events.publish("deleted", code)

    def _load(self, code):
        row = self.backend.run("SELECT url, visits, expires FROM links WHERE code = ?", code)
        if row is None or (row[2] is not None and row[2] <= time.time()):
            raise KeyError(code)
        return row

    def _warm_cache(self):
        # TODO: add the Redis backend first
        raise NotImplementedError
