"""Shortening text so that secrets can still be recognised and masked afterwards."""

import string

TEXT_LIMIT = 1500
# ASCII only: keys are written in it, and scripts without spaces can then be cut anywhere.
TOKEN_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


def clip(text: str, around: int = 0, limit: int = TEXT_LIMIT) -> str:
    """About `limit` characters near `around`. A token that straddles a cut is dropped whole."""
    if len(text) <= limit:
        return text
    start = max(0, min(around - limit // 2, len(text) - limit))
    end = start + limit
    kept = text[start:end]
    if start and text[start - 1] in TOKEN_CHARACTERS:
        kept = kept.lstrip(TOKEN_CHARACTERS)
    if end < len(text) and text[end] in TOKEN_CHARACTERS:
        kept = kept.rstrip(TOKEN_CHARACTERS)
    return f"{'… ' if start else ''}{kept.strip()}{' …' if end < len(text) else ''}".strip()
