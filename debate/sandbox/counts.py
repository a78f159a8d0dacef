"""Reading how many tests passed from what a runner printed."""

import re
from collections import Counter
from collections.abc import Iterator

_MEANINGS = {
    "passed": ("passed", "passing", "pass", "xpassed"),
    "failed": (
        "failed",
        "failing",
        "fail",
        "error",
        "errors",
        "failures",
        "cancelled",
        "unexpected successes",
    ),
    "skipped": ("skipped", "skip", "pending", "ignored", "todo", "xfailed", "expected failures"),
}
_OUTCOME = {word: outcome for outcome, words in _MEANINGS.items() for word in words}

# Lines that read "3 passed, 1 failed".
_SUMMARIES = (
    r"^(?:=+ )?((?:\d{1,9} [a-z ]{1,20}, )*\d{1,9} [a-z ]{1,20}) in [\d.]+s\b",  # pytest
    r"^Tests: +(.*\d total)$",  # jest
    r"^ +Tests  (.*) \(\d+\)$",  # vitest
    r"^  (\d+ (?:passing|failing|pending))(?: \(\w+\))?$",  # mocha
    r"^test result: \w+\. (.*)",  # cargo
)
_NODE = r"^[#\u2139] (pass|fail|cancelled|skipped|todo) (\d{1,9})$"
_UNITTEST = r"^Ran (\d{1,9}) tests? in .*\n\n(?:OK|FAILED|NO TESTS RAN)(.*)"
_GO = r"^ *--- (PASS|FAIL|SKIP): (\S+) \("


def read_counts(output: str) -> Counter[str] | None:
    """Passed, failed and skipped, summed over every summary in the output. None if there is none."""
    found = [*_summaries(output), *_unittest(output), *_go(output)]
    found += [(word, int(number)) for word, number in re.findall(_NODE, output, re.M)]
    counts: Counter[str] = Counter()
    for word, number in found:
        if word in _OUTCOME:
            counts[_OUTCOME[word]] += number
    return counts if found else None


def _summaries(output: str) -> Iterator[tuple[str, int]]:
    for pattern in _SUMMARIES:
        for line in re.findall(pattern, output, re.M):
            yield from ((word, int(number)) for number, word in re.findall(r"(\d{1,9}) ([a-z]+)", line))


def _unittest(output: str) -> Iterator[tuple[str, int]]:
    for total, rest in re.findall(_UNITTEST, output, re.M):
        others = [(word, int(number)) for word, number in re.findall(r"(\w+(?: \w+)?)=(\d{1,9})", rest)]
        yield from others
        # Each failing subtest is counted, so failures can outnumber tests.
        yield "passed", max(0, int(total) - sum(number for _, number in others))


def _go(output: str) -> Iterator[tuple[str, int]]:
    results = re.findall(_GO, output, re.M)
    # A test that has subtests only repeats their outcome.
    parents = {(word, name.rpartition("/")[0]) for word, name in results}
    yield from ((word.lower(), 1) for word, name in results if (word, name) not in parents)
