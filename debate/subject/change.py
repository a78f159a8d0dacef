"""Turning a change into a snapshot."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from debate.protocol.snapshot import Document
from debate.subject import diff
from debate.subject.capture import Collector, Subject
from debate.subject.git import checkout_of
from debate.subject.omissions import is_generated
from debate.subject.screening import screen
from debate.subject.source import real_path

REMOVED_LINES = "removed-lines.diff"


def capture_diff(ref: str, paths: Sequence[Path], root: Path, left_out: Collection[Path] = ()) -> Subject:
    """The changed files whole, with their new lines marked, and a list of the lines taken out."""
    collector, removals = Collector(root), []
    base, names = diff.base_of(root, ref), sorted(collector.name(path) for path in paths)
    whole_checkout = collector.name(checkout_of(root) or root)
    for relative, earlier in diff.earlier_texts(root, base, names or [whole_checkout]).items():
        path = Path(os.path.normpath(collector.root / relative))
        behind_link, name = real_path(path.parent) != path.parent, collector.name(path)
        if behind_link or is_generated(path) or any(map(real_path(path).is_relative_to, left_out)):
            continue
        after = (collector.read_found(path) if os.path.lexists(path) else None) or ""
        before = earlier or ""
        if after == before:
            continue
        masked_before = screen(name, before)[0]
        collector.base[name] = None if earlier is None else masked_before
        # Compared unmasked, or a live key that replaces a placeholder would be no change.
        changed, removed = diff.compare(name, before, after, masked_before)
        if after:
            collector.add(name, after)
            collector.documents[name] = Document(
                path=name, text=collector.documents[name].text, changed=changed
            )
        removals.append(removed)
    if any(removals):
        collector.add(REMOVED_LINES, "".join(removals))
    only = names[0] if len(names) == 1 and names != ["."] else ""
    return collector.subject(
        f"The change to {only} since {ref}" if only else f"The change since {ref}",
        f"{Path(only).stem or collector.root.name}-diff",
        is_diff=True,
    )
