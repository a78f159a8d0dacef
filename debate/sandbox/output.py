"""Keeps the head and the tail of a stream of any length."""


class BoundedOutput:
    def __init__(self, limit: int) -> None:
        self._head_size = limit // 2
        self._limit = limit
        self._kept = bytearray()
        self.total = 0

    def add(self, chunk: bytes) -> None:
        self.total += len(chunk)
        self._kept += chunk
        excess = max(0, len(self._kept) - self._limit)
        del self._kept[self._head_size : self._head_size + excess]

    def __str__(self) -> str:
        left_out = self.total - len(self._kept)
        gap = f"\n[{left_out} bytes left out]\n".encode() if left_out else b""
        return (self._kept[: self._head_size] + gap + self._kept[self._head_size :]).decode(errors="replace")
