"""The lines that git says a change touches, and those that prompts show. Both count (path, text)."""

import json
import re
from collections import Counter

from benchmarks.review_changes import git

PASSAGE = re.compile(r'^<(file-\w+) path=("(?:[^"\\]|\\.)*").*\n((?:.*\n)*?)</\1>', re.M)


def changed_lines(folder, *revisions):
    """Added and removed alike. Blank lines and changes of whitespace alone are not counted."""
    patch = git(folder, "-c", "core.quotePath=false", "diff", "--unified=0", "--ignore-all-space", *revisions)
    lines = Counter()
    for file in re.split(r"^diff --git ", patch, flags=re.M)[1:]:
        heading, _, hunks = file.partition("\n@@")
        names = re.findall(r"^(?:--- a|\+\+\+ b)/(.*?)\t?$", heading, re.M)
        lines.update((names[-1], text.strip()) for text in re.findall(r"^[-+](.*\S.*)", hunks, re.M))
    return lines


def shown_lines(prompts):
    """Those that are marked as added, removed or moved."""
    return Counter(
        (json.loads(path), text.strip())
        for prompt in prompts
        for _, path, rows in PASSAGE.findall(prompt)
        for text in re.findall(r"^\d*[-+~]\| (.*)", rows, re.M)
    )
