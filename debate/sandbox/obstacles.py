"""Telling a suite that could not run here from one that failed."""

import re
from collections.abc import Collection

from debate.protocol.text import one_line

_DEPENDENCY = "A dependency is missing"
_TOOLCHAIN = "The toolchain is missing or too old"
_NETWORK = "The tests need the network, which the sandbox lacks"
_NO_TESTS = "No tests were found"

_ANYWHERE = {
    r"Cannot find (?:module|package) '(?![./])[^'\n]+'": _DEPENDENCY,
    r"Failed to (?:resolve import|load url) \"?(?![./])[\w@][^\s\"]*": _DEPENDENCY,
    r"async def functions are not natively supported": _DEPENDENCY,
    r"fixture '(?:mocker|benchmark|httpx_mock|requests_mock|django_\w+)' not found": _DEPENDENCY,
    r"module lookup disabled by GOPROXY=off|missing go\.sum entry|no required module provides": _DEPENDENCY,
    r"^note: module requires Go .*|go\.mod requires go >= \S+|invalid go version": _TOOLCHAIN,
    r"is not in (?:GOROOT|std)|linker `\S+` not found|\"gcc\": executable file not found": _TOOLCHAIN,
    r"Temporary failure in name resolution|getaddrinfo EAI_AGAIN|[Nn]etwork is unreachable": _NETWORK,
}
# A test may well print these, so they count only when no test was reported.
_BEFORE_ANY_TEST = {
    r"no matching package named `\S+`|failed to (?:download|get) `[^`\n]+`|ENOTCACHED": _DEPENDENCY,
    r"error: unrecognized arguments: .*|Missing required plugins: .*": _DEPENDENCY,
    r"requires rustc \S+|feature `edition\d+` is required|may not be used on the \w+ release": _TOOLCHAIN,
    r"^(?:\S*sh|\S*env): .{0,200}(?:not found|No such file or directory)$": "A program is missing",
    r"no tests ran|No tests? (?:files )?found|Missing script: \"test\"|no test specified": _NO_TESTS,
}
_PYTHON_MODULE = re.compile(r"No module named '?([\w.]+)")


def obstacle(output: str, paths: Collection[str], *, counted: bool) -> str | None:
    """Why a run that did not succeed says nothing about the code, if so."""
    own = {path.removeprefix("src/").split("/")[0].removesuffix(".py") for path in paths}
    for module in _PYTHON_MODULE.findall(output):
        package, dot, _ = module.partition(".")
        # A hole in the entry's own package is the entry's fault.
        if not (dot and package in own):
            return f"{_DEPENDENCY} (no module named {one_line(module, 80)})."
    for pattern, reason in (_ANYWHERE if counted else _ANYWHERE | _BEFORE_ANY_TEST).items():
        if match := re.search(pattern, output, re.M):
            return f"{reason} ({one_line(match[0], 120)})."
    return None
