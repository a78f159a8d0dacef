"""Which bundled rubric suits a subject."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from debate.protocol.snapshot import Document

PROSE = {".md", ".mdx", ".rst", ".txt", ".adoc", ".tex", "readme"}
SETTINGS = {
    *(".yaml", ".yml", ".toml", ".json", ".ini", ".cfg", ".conf", ".env", ".properties", ".tf", ".xml"),
    *("dockerfile", ".gitignore", ".editorconfig"),
}
API_DEFINITIONS = {".proto", ".graphql", ".gql"}
OPENAPI = re.compile(r"""(?m)^[ {]{0,4}"?(?:openapi|swagger)"?:""")
ROUTE = re.compile(
    r"""\b(?:app|router|api|server|bp|mux|r|\w{1,20}Router)\.(?:get|post|put|patch|delete|route|GET|POST|HandleFunc)"""
    r"""\(\s{0,20}["'`]/|@(?:Get|Post|Put|Delete|Request)Mapping"""
    r"""|= (?:express\.)?(?:Router|APIRouter|Blueprint)\("""
)


def kind_of(documents: Iterable[Document]) -> str:
    """Code wherever there is a fair amount of it, since a project's prose and settings come with its code."""
    sizes: Counter[str] = Counter()
    for document in documents:
        sizes[_kind(document)] += len(document.text)
    if 5 * (sizes["code"] + sizes["api"]) >= sizes.total():
        return "api" if sizes["api"] > sizes["code"] else "code"
    return sizes.most_common(1)[0][0]


def _kind(document: Document) -> str:
    path = PurePosixPath(document.path.lower())
    ending = path.suffix or path.name
    if ending in PROSE:
        return "documentation"
    if ending in SETTINGS:
        return "api" if OPENAPI.search(document.text) else "configuration"
    return "api" if ending in API_DEFINITIONS or ROUTE.search(document.text) else "code"
