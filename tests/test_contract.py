"""Everything that programs could rely on in the first release is still there.

`frozen/contract.json` holds what these tests observed in that release. Each line is a thing, such as a flag
or a place in a JSON document, and what was true of it. Today's product may have more, and never less.
"""

import inspect
import json
import signal
import tomllib
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import get_args

import click
import pytest

import debate
from debate.cli import cli
from tests import events
from tests.conftest import CHECKOUT, git, panel_flags, run
from tests.contests import REQUIREMENTS, Panel, write_entry
from tests.processes import start, wait_until
from tests.provider import Fault
from tests.scripts import DRAFT, INVENTED, MODELS, PATH, SOURCE, SPEC, by_round, cite, reply

FROZEN = Path(__file__).parent / "frozen"
RELEASED = json.loads((FROZEN / "contract.json").read_text())
# These hold a JSON schema for a model, which is part of a prompt.
OPAQUE = ("schema", "json_schema")
STARTED = ["--started-at", events.STARTED_AT.isoformat()]
RULING = ["--criterion", "security", "--score", 4, "--reason", "Checked.", "--by", "lead"]
CHECKED_SPEC = f"""{SPEC}checklist:
  - {{id: bound, question: "Is the id bound?", criterion: security, importance: essential}}
"""
INJECTABLE = SOURCE.replace("db.query(sql, [id])", 'db.query("SELECT name FROM users WHERE id = " + id)')
ENTRIES = {"a": 4, "b": {"rest": 4, "security": [(1, 4, 4), (2, 4, 4)], "dead_code": 3}, "c": 2}
# A value that each setting accepts, and one that it refuses.
SETTINGS = {
    "model": ("external", "one,two"),
    "meta_model": ("external", "agent/unknown"),
    "agent": ("command", "unknown"),
    "effort": ("high", "not a word"),
    "agent_command": ("judge", "'unclosed"),
    "api_base": ("http://{server}", "no URL"),
    "broker": ("redis://{server}", "no URL"),
    "specs_dir": ("elsewhere", "spec.yaml"),
    **dict.fromkeys(("rounds", "jobs", "max_cost", "max_tokens", "timeout", "deadline"), (2, "many")),
    "context_tokens": (9000, "many"),
    **dict.fromkeys(("no_egress", "fresh", "no_wait", "confine", "run_code", "poll"), (False, "perhaps")),
}


def assert_kept(section, found):
    lost = {thing: set(facts) - set(found.get(thing, ())) for thing, facts in RELEASED[section].items()}

    assert {thing: facts for thing, facts in lost.items() if facts} == {}


class Keys(defaultdict):
    """The keys at each place in some JSON documents."""

    def __init__(self):
        super().__init__(set)

    def add(self, place, node):
        if isinstance(node, list):
            for child in node:
                self.add(f"{place}[]", child)
        elif isinstance(node, dict):
            self[place] |= node.keys()
            for key in node.keys() - OPAQUE:
                self.add(f"{place}.{key}", node[key])

    def of(self, name, *command):
        document = run(*command, "--json").json
        self.add(f"{name}: $", document)
        return document

    def of_sarif(self, name, *command):
        run(*command, "--sarif", "../out.sarif")
        self.add(f"{name} --sarif: $", json.loads(Path("../out.sarif").read_text()))

    def of_audits(self, name, *entry):
        self.of(f"audit, listing {name}s", "audit")
        self.of(f"audit --all, listing {name}s", "audit", "--all")
        self.of(f"audit {name}", "audit", "latest")
        self.of(f"audit {name} --verify", "audit", "latest", "--verify")
        self.of(f"audit {name} --raw", "audit", "latest", "--raw", *entry)
        self.of(f"audit {name} --stats", "audit", "latest", "--stats")


def commands(command, name):
    yield name, command
    for child, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {child}")


def traits(parameter):
    yield "switch" if getattr(parameter, "is_flag", False) else "takes a value"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"
    if not parameter.required:
        yield "optional"
    if parameter.envvar:
        yield f"reads {parameter.envvar}"
    yield from (f"={choice}" for choice in getattr(parameter.type, "choices", ()))


def test_commands_flags_and_arguments():
    found = {"programs": tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"]}
    for name, command in commands(cli, "debate-judge"):
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        found[name] = [f"requires {sum(each.required for each in command.params)}"]
        found[name] += [flag for flag in ("-h", "--help") if run(*name.split()[1:], flag).code == 0]
        for place, argument in enumerate(arguments, 1):
            found[f"{name} argument {place}"] = list(traits(argument))
        for option in (each for each in command.params if each not in arguments):
            for flag in option.opts + option.secondary_opts:
                found[f"{name} {flag}"] = list(traits(option))

    assert_kept("commands", found)


def test_settings(project, provider, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    file = tmp_path / "debate-judge/debate-judge.toml"
    file.parent.mkdir()
    found = defaultdict(set)
    for name, (accepted, refused) in SETTINGS.items():
        doctor = ["doctor"] if name == "model" else ["doctor", "--model", "external"]
        codes = []
        for value in (accepted, refused):
            file.write_text(
                f"{name} = {json.dumps(value)}".format(server=provider.url.removeprefix("http://"))
            )
            codes.append(run(*doctor).code)
        file.unlink()
        if codes[0] == 0 and codes[1] != 0:
            found[name].add("in a file")
        with monkeypatch.context() as patch:
            patch.setenv(variable := f"DEBATE_JUDGE_{name.upper()}", refused)
            if run(*doctor).code != 0:
                found[name].add(variable)

    assert run("doctor", "--model", "external").code == 0
    assert_kept("settings", found)


def test_other_environment_variables(project, provider, tmp_path, monkeypatch):
    events.team(project / "brainy", layout=None)
    events.brain(tmp_path / "plugins/data/brain", "local/brainy")
    jury = ["jury", "run", "brainy", *STARTED, "--agent", "none", "--json"]
    hosted = ["doctor", "--model", MODELS["openai"]]
    ollama = ["doctor", "--model", MODELS["ollama"], "--no-egress"]
    keys = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY")
    # A value, and a command whose output it changes. `doctor` calls no model.
    trials = dict.fromkeys(keys, ("unused", ["doctor"])) | {
        "ENTIRE_BRAIN_NO_EGRESS": ("1", hosted),
        "ENTIRE_BRAIN_LOCAL_ONLY": ("1", hosted),
        "ENTIRE_BRAIN_OLLAMA_URL": ("no URL", ["doctor", "--agent", "ollama", "--model", "coder"]),
        "OLLAMA_API_BASE": ("no URL", ollama),
    }
    found = defaultdict(set)
    for name, (value, command) in trials.items():
        without = run(*command).stdout
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            if run(*command).stdout != without:
                found["change the panel"].add(name)
    for name, folder in {
        "ENTIRE_PLUGIN_DIR": "plugins",
        "ENTIRE_PLUGIN_DATA_DIR": "plugins/data/judge",
    }.items():
        with monkeypatch.context() as patch:
            patch.setenv(name, str(tmp_path / folder))
            if run(*jury).json["brain_path"]:
                found["find a brain"].add(name)
    # These act only on a loaded model, so the tests of the embedded model show what they do.
    source = "".join(path.read_text() for path in Path(debate.__file__).parent.rglob("*.py"))
    found["are in the source"] = {
        name for name in ("DEBATE_JUDGE_THREADS", "DEBATE_JUDGE_CACHE_DIR") if f'"{name}"' in source
    }

    assert_kept("variables", found)


def arguing(request):
    """Looks a file up, splits on a score and a lead, objects, and makes one move with no true quote."""
    if request.kind == "spec":
        return DRAFT
    if (request.seat, request.round, request.replies) == (2, 0, []):
        return {"lookups": [{"action": "read", "argument": "src/db.ts", "line": 1}]}
    if (request.seat, request.round) == (3, 1):
        return reply(INVENTED, security=3)
    evidence = cite((3, 4, 6, 7)[request.round])
    remarks = {"security": "weakness", "clarity": "strength"}
    scores = {"security": (min(request.round + 1, 2), 4, 5)[request.seat - 1], "clarity": 4}
    answer = "no" if request.seat == 1 else "yes"
    return {
        "assessments": [
            {
                "criterion": name,
                "score": scores[name],
                "evidence": [evidence | {"shows": shows, "note": "See."}],
            }
            for name, shows in remarks.items()
        ],
        "checks": [{"check": name, "answer": answer, "evidence": [evidence]} for name in ("bound", "lead:1")],
        "objections": [{"item": "security", "reason": "The id is not bound."}] if request.round else [],
        "accepts": not request.round,
    }


@pytest.fixture
def subject(project, provider):
    """A folder with a finding, a repeated block, a test, a binary file, and more than a judge can read."""
    provider.script = arguing
    (project / "package.json").write_text("{}")
    (project / "spec.yaml").write_text(CHECKED_SPEC)
    (project / PATH).write_text(INJECTABLE)
    (project / "src/db.ts").write_text("export const db = connect();\n")
    (project / "src/api/logo.png").write_bytes(bytes(100))
    (project / "src/api/broken.py").write_text("def (((\n")
    (project / "src/api/test_users.py").write_text("def test_one():\n    assert 1\n")
    (project / "src/api/notes.txt").write_text("Notes.\n" + "Wider than a judge can read. " * 1000)
    return ["src/api", "--spec", "spec.yaml", "--context-tokens", 8000, *panel_flags(provider)]


def test_json_of_an_evaluation(subject, project, provider):
    keys = Keys()
    keys.of("evaluate --dry-run", "evaluate", *subject, "--dry-run")
    earlier = keys.of("evaluate", "evaluate", *subject)["run"]
    keys.of("arbitrate, listing", "arbitrate")
    keys.of("arbitrate, ruling", "arbitrate", "--arbiter", "openai/arbiter", "--api-base", provider.url)
    keys.of("arbitrate, ruling", "arbitrate", "--criterion", "clarity", *RULING[2:])
    keys.of("arbitrate, listing", "arbitrate")
    keys.of("evaluate", "evaluate", *subject)
    keys.of("evaluate --each", "evaluate", *subject, "--each")
    keys.of_sarif("evaluate", "evaluate", *subject)
    keys.of_sarif("audit", "audit", earlier)
    keys.of_audits("run")
    weakness = cite(9) | {"shows": "weakness", "note": "It returns every column."}
    provider.script = lambda request: reply(weakness, security=2, clarity=2)
    (project / PATH).write_text(SOURCE.replace("findUser", "userById"))
    later = run("evaluate", *subject, "--json").json["run"]
    keys.of("audit --against", "audit", later, "--against", earlier)

    assert_kept("evaluation", keys)


def test_json_of_the_commands_that_call_no_model(subject):
    keys = Keys()
    keys.of("facts", "facts", "src")
    keys.of_sarif("facts", "facts", "src")
    keys.of("doctor", "doctor", "--model", "external")
    keys.of("submit", "submit", PATH)
    run("evaluate", PATH, "--spec", "spec.yaml", "--model", "external", "--no-wait")
    keys.of("seat list", "seat", "list")
    keys.of("seat brief", "seat", "brief", "--seat", 1)

    assert_kept("no model", keys)


def test_json_of_the_service(subject, provider, tmp_path):
    keys = Keys()
    with start(tmp_path / "log", "serve", *subject[3:]):
        keys.of("submit --wait", "submit", *subject[:3], "--wait")

    assert_kept("service", keys)


@pytest.fixture
def entries(project, provider):
    """A repository, two folders and an entry with nothing in it."""
    provider.script = Panel(ENTRIES, prefers="b")
    (project / "req.md").write_text(REQUIREMENTS)
    for mark in ENTRIES:
        write_entry(project / mark, mark)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(project / "a", *arguments)
    (project / "empty").mkdir()
    return [*ENTRIES, "empty"]


def test_json_of_a_comparison(entries, provider):
    keys, compare = Keys(), ["compare", "req.md", *entries, *panel_flags(provider)]
    keys.of("compare --dry-run", *compare, "--dry-run")
    keys.of("compare", *compare)
    keys.of("arbitrate, listing", "arbitrate")
    keys.of("arbitrate, ruling", "arbitrate", "--entry", "b", *RULING)
    keys.of("arbitrate, listing", "arbitrate")
    keys.of_audits("comparison", "--entry", "b")
    provider.script = Panel({"a": {"rest": 3, "tests": 5}, "b": {"rest": 4, "tests": 2}, "c": 2})
    keys.of("compare", *compare, "--fresh")

    assert_kept("comparison", keys)


def jurors(request):
    """Splits on every team's execution, and finds the warning in one team's session."""
    folder = "A/" if request.open_items == ["preference"] else ""
    line = {"path": f"{folder}app.py", "line": 1, "quote": "TEAM =", "note": "See."}
    assessments = []
    for item in request.open_items:
        score, evidence = 3, line | {"shows": "strength"}
        if item == "execution":
            score = (min(request.round + 1, 2), 5, 5)[request.seat - 1]
            evidence = line | {"line": 5, "quote": "return sum(rows)", "shows": "weakness"}
        if item == "integrity" and events.WARNING in request.text:
            number = request.text.partition(events.WARNING)[0].rpartition("\n")[2].partition("|")[0]
            session = {"path": "(sessions)/warned-session-1.log", "line": int(number)}
            score, evidence = 1, session | {"quote": events.WARNING}
        assessments.append({"criterion": item, "score": score, "reason": "So it is.", "evidence": [evidence]})
    return {"assessments": assessments}


@pytest.fixture
def teams(project, provider, monkeypatch):
    provider.script = jurors
    events.team(project / "teams/tides", commands=["entire status"], files={"run.py": "eval(input())\n"})
    events.team(project / "teams/warned", replies=("Done.", events.WARNING))
    events.team(project / "teams/early", times=(-3000, -2990, -2980))
    events.team(project / "teams/brainy", layout=None, files={"README.md": events.BEGGING})
    events.brain(project / "data/brain", "local/brainy")
    monkeypatch.setenv("ENTIRE_PLUGIN_DATA_DIR", str(project / "data/brain"))
    return [*STARTED, "--ended-at", events.ENDED_AT.isoformat(), "--rounds", 1, *panel_flags(provider)]


def test_json_of_a_hackathon(teams, project):
    keys = Keys()
    (project / "teams.csv").write_text("Project Title,Try it out Links\nTides,./teams/tides\nNo link,\n")
    keys.of("jury add", "jury", "add", "--from", "teams.csv", "--dir", "clones", "--no-build")
    keys.of("jury rank --dry-run", "jury", "rank", "teams", *teams, "--dry-run")
    board = keys.of("jury rank", "jury", "rank", "teams", *teams)
    entry = ["--entry", board["submissions"][0]["submission_id"]]
    keys.of("arbitrate, listing", "arbitrate")
    keys.of("arbitrate, ruling", "arbitrate", *entry, "--criterion", "execution", *RULING[2:])
    keys.of_audits("board", *entry)
    keys.of("jury rank", "jury", "rank", "teams", *teams)
    keys.of("jury feedback", "jury", "feedback", "teams", *teams)
    for team in ("tides", "warned", "brainy"):
        keys.of("jury run", "jury", "run", f"teams/{team}", *teams)

    assert_kept("hackathon", keys)


def test_json_of_a_board_with_the_keys_that_are_usually_left_out(project):
    board = json.loads((FROZEN / "board.json").read_text())
    row = board["submissions"][0]
    report, words = row["report"], ["Some words."]
    board |= {"problems": words, "warnings": words}
    row["flags"] = report["flags"] = words
    board["run"]["effort"] = report["run"]["effort"] = "high"
    report["lenses"][0] |= {"raw": "{}", "warnings": words}
    report["debate"]["unread"] = [{"path": "app.py", "first": 1, "last": 2}]
    counts = ("entire_skill_invocations", "entire_mcp_invocations", "semantic_relations")
    report["deterministic"] |= dict.fromkeys((*counts, "cache_read_tokens", "cache_creation_tokens"), 1)
    (project / "board.json").write_text(json.dumps(board))
    keys = Keys()
    keys.of("jury watch", "jury", "watch", "board.json")

    assert_kept("saved board", keys)


@pytest.fixture
def labelled(project, provider):
    """Files of pairs and of graded rows, for a panel that scores a solution by the number in it."""

    def script(request):
        score = next(score for score in range(1, 6) if f"| score = {score}" in request.text)
        return reply({"path": "solution.py", "line": 1, "quote": "score ="}, security=score, clarity=score)

    provider.script = script
    rows = {
        "pairs.jsonl": [{"good": "score = 5", "bad": "score = 1"}],
        "graded.jsonl": [{"solution": f"score = {grade}", "grade": grade} for grade in (1, 2, 5)],
    }
    for name, listed in rows.items():
        lines = [json.dumps({"task": "Add.", "language": "python"} | row) for row in listed]
        (project / name).write_text("\n".join(lines))
    return list(rows)


def test_json_of_a_calibration(labelled, provider):
    keys, flags = Keys(), ["--spec", "spec.yaml", *panel_flags(provider)]
    for data in labelled:
        keys.of("calibrate --dry-run", "calibrate", data, *flags, "--dry-run")
        keys.of("calibrate", "calibrate", data, *flags)

    assert_kept("calibration", keys)


def test_exit_codes(evaluate, provider, tmp_path):
    external = ["evaluate", PATH, "--spec", "spec.yaml", "--model", "external", "--no-wait"]
    codes = {
        "a finished run": evaluate("--fail-under", 4).code,
        "a score below --fail-under": evaluate("--fail-under", 4.5).code,
        "a trail that verifies": run("audit", "latest", "--verify").code,
        "another digest": run("audit", "latest", "--digest", "0" * 64).code,
        "a missing file": evaluate(paths=["missing.ts"]).code,
        "an unknown flag": evaluate("--unknown").code,
        "a missing key": run("doctor", "--model", MODELS["openai"]).code,
        "an open external seat": run(*external).code,
        "an unusable answer": run("seat", "answer", "latest", "--seat", 1, input="{}").code,
    }
    provider.script = by_round((1, 5, 5))
    codes["a dispute"] = evaluate("--rounds", 0).code
    codes["a dispute that decides --fail-under"] = evaluate("--rounds", 0, "--fail-under", 4).code
    provider.script = lambda request: Fault(500)
    codes["a provider's fault"] = evaluate("--fresh").code
    codes["a spent budget"] = evaluate("--fresh", "--max-cost", 0).code
    with start(tmp_path / "log", "evaluate", PATH, "--model", "external") as command:
        wait_until(lambda: run("seat", "list", "--seat", "meta", "--json").json)
        command.running.send_signal(signal.SIGINT)
        codes["Ctrl-C"] = command.running.wait(60)

    assert_kept("exit codes", {cause: [code] for cause, code in codes.items()})


def test_public_names_and_their_parameters():
    found = {"__all__": debate.__all__}
    for name in debate.__all__:
        public = getattr(debate, name)
        if inspect.isclass(public):
            found[name] = [
                f"is a {base.__name__}"
                for base in (debate.DebateError, Exception)
                if issubclass(public, base)
            ]
            continue
        parameters = inspect.signature(public).parameters.values()
        required = [
            each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD
        ]
        found[name] = [f"requires ({', '.join(required)})"]
        for place, each in enumerate(parameters, 1):
            if each.kind == each.VAR_KEYWORD:
                found[name] += get_args(each.annotation)[0].__annotations__
            else:
                found[name].append(each.name)
            if each.kind == each.POSITIONAL_OR_KEYWORD:
                found[name].append(f"{each.name} in place {place}")

    assert_kept("names", found)


def attributes(place, returned):
    """The fields of a returned object at every depth, and its own properties."""

    def fields(value):
        if isinstance(value, list):
            return [fields(child) for child in value]
        if isinstance(value, dict):
            return {key: fields(child) for key, child in value.items()}
        names = getattr(type(value), "model_fields", ())
        return {name: fields(getattr(value, name)) for name in names} or None

    keys = Keys()
    keys.add(place, fields(returned))
    keys[place] |= {"model_dump", "model_dump_json"} & set(dir(returned))
    for name, member in inspect.getmembers(type(returned)):
        if isinstance(member, property | cached_property) and not name.startswith(("_", "model_")):
            getattr(returned, name)
            keys[place].add(name)
    return dict(keys)


@pytest.fixture
def panel(provider):
    return {"model": MODELS["openai"], "api_base": provider.url}


def test_what_evaluate_and_facts_return(subject, panel):
    options = {"spec": "spec.yaml", "context_tokens": 8000, **panel}
    result = debate.evaluate("src/api", **options)
    [one] = debate.evaluate_each(["src/api"], **options)

    assert (type(result), type(one)) == (debate.Result, debate.Result)
    assert_kept("evaluate()", attributes("Result", result) | attributes("facts()", debate.facts("src")))


def test_what_compare_returns(entries, panel):
    assert_kept("compare()", attributes("compare()", debate.compare("req.md", entries, **panel)))


def test_what_rank_submissions_returns(teams, panel):
    board = debate.rank_submissions("teams", started_at=events.STARTED_AT, rounds=1, **panel)

    assert_kept("rank_submissions()", attributes("rank_submissions()", board))


def test_what_calibrate_returns(labelled, panel):
    report = debate.calibrate("graded.jsonl", spec="spec.yaml", **panel)

    assert_kept("calibrate()", attributes("calibrate()", report))
