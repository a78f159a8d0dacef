"""What a judge gets for a read, a search or a definition."""

import re

import pytest

from debate.analysis.definitions import definitions, may_define
from debate.protocol.evidence import Citation
from debate.protocol.snapshot import Document
from debate.protocol.v2 import quotes
from tests.scripts import PATH, SOURCE, first


@pytest.fixture
def ask(evaluate, provider, project):
    """Writes the files, has one judge make a lookup, and returns its outcome and the spans shown."""

    def call(files, action, argument, **more):
        for name, text in (files | {"package.json": "{}"}).items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
        provider.script = first({"lookups": [{"action": action, "argument": argument} | more]})
        [lookup] = evaluate().json["lookups"]
        return lookup["outcome"], [(span["path"], span["first"], span["last"]) for span in lookup["shown"]]

    return call


@pytest.mark.parametrize(("end_line", "last"), [(5, 5), (99, 10), (0, 10), (None, 10), (2, 10)])
def test_a_read_stops_at_its_end_line(ask, end_line, last):
    assert ask({}, "read", PATH, line=3, end_line=end_line) == (f"lines 3-{last} of 10", [(PATH, 3, last)])


def test_a_read_says_when_it_is_cut_short(ask):
    outcome, [(_, _, last)] = ask({"long.ts": "count += 1;\n" * 3000}, "read", "long.ts", end_line=2500)

    assert outcome == f"lines 1-{last} of 3000; cut short of line 2500, so read on from line {last + 1}"


FILES = dict.fromkeys(
    ["a.ts", "lib/deep/b.go", "src/[id]/c.ts", "src/api/v2/d.ts", "src/api/z.ts", "src/apiary.ts"], "rows\n"
)


@pytest.mark.parametrize(
    ("path", "found"),
    [
        (
            "",
            [
                PATH,
                "src/api/z.ts",
                "src/api/v2/d.ts",
                "src/apiary.ts",
                "src/[id]/c.ts",
                "a.ts",
                "lib/deep/b.go",
            ],
        ),
        ("./src/api/", [PATH, "src/api/z.ts", "src/api/v2/d.ts"]),
        ("src/[id]/c.ts", ["src/[id]/c.ts"]),
        ("src/[id]/*.ts", ["src/[id]/c.ts"]),
        ("*.go", ["lib/deep/b.go"]),
        ("**/a.ts", ["a.ts"]),
        ("d.ts", ["src/api/v2/d.ts"]),
    ],
)
def test_a_search_keeps_to_its_path_and_lists_the_nearest_files_first(ask, path, found):
    _, shown = ask(FILES, "uses", "rows", path=path)

    assert list(dict.fromkeys(name for name, _, _ in shown)) == found


def test_a_path_that_holds_nothing_is_not_taken_for_no_match(ask):
    assert ask(FILES, "search", "rows", path="../") == ("no file within reach has that path", [])


@pytest.mark.parametrize(
    ("lines", "path", "outcome"),
    [
        (20, "", "11 lines; cut at 8 in a file, and many.ts has 20"),
        (20, "many.ts", "20 lines"),
        (31, "many.ts", "the first 30 matches; narrow it to see others"),
    ],
)
def test_a_search_says_when_it_is_cut(ask, lines, path, outcome):
    assert ask({"many.ts": "rows\n" * lines}, "search", "rows", path=path)[0] == outcome


TRANSLATIONS = {f"src/api/locales/{code}.json": '{"rows": "Zeilen"}\n' for code in ("de", "fr")}


def test_translations_take_no_hits_from_code(ask):
    outcome, shown = ask(TRANSLATIONS, "search", "rows")

    assert {name for name, _, _ in shown} == {PATH}
    assert "translations or data, such as src/api/locales/de.json" in outcome


def test_translations_are_found_when_nothing_else_matches(ask):
    assert ask(TRANSLATIONS, "search", "zeilen")[0] == "2 lines"


def test_a_definition_is_shown_whole_and_its_callers_are_not(ask, provider):
    files = {
        "src/api/caller.ts": 'import { query } from "../db";\nquery("x");\n',
        "src/db.ts": "connect();\nexport class Db {\n  query(sql) {\n    return run(sql);\n  }\n}\n",
        "notes.md": "function query is slow\n",
    }

    assert ask(files, "definition", "db.query()") == ("1 definition", [("src/db.ts", 3, 5)])
    assert "4|     return run(sql);" in provider.calls(seat=1)[1].text


def test_a_long_definition_says_where_to_read_on(ask):
    source = "def big():\n" + "    count = 1\n" * 3000

    outcome, [(_, _, last)] = ask({"big.py": source}, "definition", "big")

    assert outcome == f"1 definition; big.py:1-3001 is cut short, so read on from line {last + 1}"


def test_a_name_that_nothing_defines(ask):
    assert ask({}, "definition", "statements") == ("no definition was found; try `uses`", [])


# What stands between the two marks is the definition of `Target`.
DEFINITIONS = [
    (
        "a.py",
        "x = Target()\n«@cache\ndef Target():\n    a = 1\n\n    return a»\ndef other():\n    Target = 2\n",
    ),
    ("a.py", "import os\n«Target: dict[str, int] = {\n    'a': 1,\n}»\nx = 1\n"),
    ("a.ts", "f();\n«/** Doc. */\nexport const Target = async (a) => {\n  return a;\n};»\nTarget(1);\n"),
    ("a.ts", "«export interface Target {\n  id: string;\n}»\nconst b = { Target: 1 };\n"),
    ("a.tsx", "class A {\n«  private Target = () => {\n    go();\n  };»\n}\n"),
    ("a.js", "x();\n«exports.Target = function () {\n  return 1;\n};»\n"),
    ("a.go", "package a\n«func (s *Store) Target(id int) error {\n\treturn nil\n}»\n"),
    ("a.go", "package a\nconst (\n«\tTarget = 3»\n\tOther = 4\n)\n"),
    ("a.go", "package a\n«type Target struct {\n\tID int\n}»\n"),
    ("A.java", "class A {\n«  @Override\n  public List<String> Target(int a) {\n    return null;\n  }»\n}\n"),
    ("a.rs", "use a::b;\n«#[derive(Debug)]\npub struct Target {\n    id: u8,\n}»\n"),
    ("a.rs", "use a::b;\n«pub const Target: u8 = 3;»\n"),
    ("a.prisma", 'model TargetLog {\n  of Target\n}\n\n«model Target {\n  id Int @id\n\n  @@map("t")\n}»\n'),
    ("a.graphql", "«type Target implements Node {\n  id: ID!\n}»\ntype B {\n  t: Target\n}\n"),
    ("a.sql", 'DROP TABLE Target;\n«CREATE TABLE IF NOT EXISTS "Target" (\nid int\n);»\nSELECT 1;\n'),
    (
        "a.sql",
        "«create function app.Target() returns int as $$\nbegin\nreturn 1;\nend;\n$$ language plpgsql;»\n",
    ),
    ("a.rb", "class A\n«  def self.Target(a)\n    if a\n      1\n    end\n  end»\n  def b; end\nend\n"),
    ("a.rb", "«Target = [\n  1,\n].freeze»\nputs Target\n"),
    ("a.cs", "class A {\n«  public int Target(int a)\n  {\n    return Target(a);\n  }»\n}\n"),
]


@pytest.mark.parametrize(("path", "marked"), DEFINITIONS)
def test_a_definition_in_each_language(path, marked):
    document = Document(path=path, text=re.sub("[«»]", "", marked))
    expected = tuple(marked[: marked.index(mark)].count("\n") + 1 for mark in "«»")

    assert may_define("Target", document.text)
    assert [(span.first, span.last) for span in definitions("Target", document)] == [expected]


@pytest.mark.parametrize(
    ("line", "quote", "counts"),
    [
        (1, "imp", False),
        (5, "rows", False),
        (3, "findUs", False),
        (3, "findUser", True),
        (7, "return null;", True),
        (11, "id++;", True),
        (5, "await db.query(sql", True),
    ],
)
def test_a_short_quote_counts_only_if_it_identifies_its_line(line, quote, counts):
    documents = {PATH: Document(path=PATH, text=SOURCE + "id++;\nid++;\n")}

    found = quotes.check(Citation(path=PATH, line=line, quote=quote), documents)

    assert (found.verified, "too short" in found.remark) == (counts, not counts)
