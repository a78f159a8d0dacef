"""What a file's path says about its purpose."""

import re

TEST = re.compile(
    r"(?:^|/)(?:(?i:tests?)|__tests__|spec|e2e)/"
    r"|(?:^|/)(?:test_[^/]*\.py|tests?\.\w+|conftest\.py|Test[A-Z]\w*\.java)$"
    r"|(?:_tests?\.\w+|[.-](?:test|spec)\.[cm]?[jt]sx?|(?:Tests?|[a-z]IT)\.java)$"
)
SAMPLE = re.compile(
    r"(?i)(?:^|/)(?:_*(?:fixtures?|mocks?)_*|testdata|docs?)/|\.(?:md|mdx|rst|example|sample)$"
)


def is_test(path: str) -> bool:
    return bool(TEST.search(path))


def is_illustration(path: str) -> bool:
    """Tests, fixtures and documentation hold unsafe code and made-up keys on purpose."""
    return is_test(path) or bool(SAMPLE.search(path))
