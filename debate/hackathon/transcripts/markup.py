"""The tags that agents wrap around, or inject into, what a person typed."""


def inside(text: str, tag: str) -> str | None:
    _, opened, rest = text.partition(f"<{tag}>")
    return rest.rsplit(f"</{tag}>", 1)[0] if opened else None


def without_elements(text: str, *tags: str) -> str:
    # Plain searches, because a lazy regular expression is quadratic on tags that are never closed.
    for tag in tags:
        kept, position, closing = [], 0, f"</{tag}>"
        while (start := text.find(f"<{tag}>", position)) >= 0 and (end := text.find(closing, start)) >= 0:
            kept.append(text[position:start])
            position = end + len(closing)
        text = "".join(kept) + text[position:]
    return text.strip()
