"""Agent transcripts in every dialect, whole and damaged."""

import io
import json
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from debate.hackathon.transcripts import reader
from debate.hackathon.transcripts.reader import read_transcript
from debate.hackathon.transcripts.sample import clip
from debate.hackathon.transcripts.tools import cli_families, skill_family
from debate.hackathon.transcripts.transcript import Tokens
from debate.hackathon.transcripts.warnings import sounds_like_a_warning

SAMPLES = Path(__file__).parent / "transcripts"
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())["files"]


class Pipe:
    def __init__(self, data):
        self.data = io.BytesIO(data)

    def read(self, size):
        return self.data.read(min(size, 500))


def read(*chunks, seen=None):
    def pipes():
        for pipe in map(Pipe, chunks):
            yield pipe
            assert pipe.read(1) == b""

    return read_transcript(pipes(), seen)


def sample(name):
    return (SAMPLES / name).read_bytes()


def said(transcript, role):
    return [utterance.text for utterance in transcript.utterances if utterance.role == role]


def conversation(*turns):
    return "\n".join(
        json.dumps({"type": role, "message": {"content": text}}) for role, text in turns
    ).encode()


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", EXPECTED)
def test_samples_read_as_expected(name, windows):
    found = read(b"\xef\xbb\xbf" + sample(name).replace(b"\n", b"\r\n") if windows else sample(name))
    expected = EXPECTED[name]

    for key in ("dialect", "session_id", "assistant_turns", "models"):
        assert getattr(found, key) == expected[key]
    for key in ("slash_commands", "shell_commands", "skill_calls", "mcp_calls"):
        assert getattr(found, key) == expected[key]
    assert said(found, "human") == expected["human_prompts"]
    assert found.human_prompts == len(expected["human_prompts"])
    assert found.is_subagent == expected["subagent"]
    assert found.tokens.output == (expected["output_tokens"] or 0)
    assert found.bad_lines == expected["unparseable_lines"]
    times = expected["first_timestamp"], expected["last_timestamp"]
    assert [found.started_at, found.ended_at] == [time and datetime.fromisoformat(time) for time in times]


def test_signals_tokens_and_active_minutes():
    claude, codex = read(sample("claude-code.jsonl")), read(sample("codex.jsonl"))

    assert [(signal.kind, signal.family, signal.line) for signal in claude.signals] == [
        ("cli", "other", 10),
        ("skill", "brain", 12),
        ("mcp", "graph", 17),
        ("skill", "skill", 26),
    ]
    assert [signal.kind for signal in codex.signals] == ["cli", "cli", "cli", "mcp"]
    assert codex.tokens == Tokens(input=12000, output=910, cache_read=21000)
    assert len(codex.active_minutes) == 3


def test_records_read_elsewhere_are_skipped():
    whole, seen = sample("claude-code.jsonl"), set()
    start = read(b"\n".join(whole.split(b"\n")[:11]), seen=seen)
    rest = read(whole, seen=seen)

    assert (start.human_prompts, rest.human_prompts, rest.repeated_records) == (1, 3, 9)
    assert start.tokens.output + rest.tokens.output == 375


def test_chunks_continue_one_another():
    lines = sample("codex.jsonl").split(b"\n")

    assert read(b"\n".join(lines[:9]), b"\n".join(lines[9:])) == read(sample("codex.jsonl"))
    assert read(sample("gemini.json"), sample("gemini.json")).human_prompts == 4


def test_codex_without_prompt_events_uses_its_user_items():
    found = read(
        b"\n".join(line for line in sample("codex.jsonl").split(b"\n") if b"user_message" not in line)
    )

    assert said(found, "human") == EXPECTED["codex.jsonl"]["human_prompts"]


def test_a_truncated_document_keeps_its_whole_messages():
    found = read(sample("opencode.json")[:9000])

    assert (found.dialect, found.human_prompts, found.bad_lines) == ("opencode", 1, 1)


@pytest.mark.parametrize("value", [b"9" * 5000, b"[" * 20000], ids=["long number", "deep nesting"])
def test_extreme_json_is_only_a_bad_record(value):
    found = read(b'{"messages": [{"type": "user", "content": "half \\ud83d"}, {"a": ' + value + b"}]}")

    assert (said(found, "human"), found.bad_lines) == (["half ?"], 1)


def test_an_oversized_line_is_skipped(monkeypatch):
    monkeypatch.setattr(reader, "LONGEST_RECORD", 1000)
    found = read(conversation(("user", "x" * 5000), ("user", "hello")))

    assert (found.bad_lines, [utterance.line for utterance in found.utterances]) == (1, [2])


@pytest.mark.parametrize(
    "data", [b"", b"prose", b"[1]", b'{"kind": "chat"}', b'{"messages": [{"by": "me"}]}']
)
def test_other_content_is_an_unknown_dialect(data):
    assert read(data).dialect == "unknown"


def test_a_long_session_keeps_its_ends_and_its_warning():
    turns = [turn for n in range(5000) for turn in (("user", f"ask {n}"), ("assistant", f"done {n}"))]
    turns[4443] = ("assistant", "Fine. " * 900 + "This is against the rules. " + "Fine. " * 900)
    found = read(conversation(*turns))
    texts = [utterance.text for utterance in found.utterances]
    warning = next(index for index, text in enumerate(texts) if sounds_like_a_warning(text))

    assert (found.human_prompts, found.assistant_turns, len(texts)) == (5000, 5000, 1000)
    assert (texts[0], texts[-2]) == ("ask 0", "ask 4999")
    assert (texts[warning - 1], texts[warning + 1]) == ("ask 2221", "ask 2222")
    assert len(texts[warning]) < 1510


def test_clipping_never_leaves_part_of_a_token():
    assert clip("use key-0123456789 now", limit=12) == "use …"
    assert clip("key-0123456789 is the one", around=25, limit=16) == "… is the one"
    assert clip("字" * 20, limit=5) == "字字字字字 …"


@pytest.mark.parametrize(
    ("command", "families"),
    [
        ("cd api\nentire graph x | entire graph y; sudo entire semantic", ["graph", "sem"]),
        ("A=1 ~/bin/entire --verbose brain", ["brain"]),
        ("bash -lc 'entire plugins list'", ["plugin"]),
        ("cat <<'END' >notes\nentire doctor\nEND\nentire judge", ["judge"]),
        ("true; entirely", []),
        ('git commit -m "fix\nentire suite; entire app" # ; entire status', []),
    ],
)
def test_entire_commands(command, families):
    assert cli_families(command) == families


def test_entire_skills():
    names = ["/entire now", "/skill:entire", "entire_graph", "/entire-x", "/entirely", "/entire/path"]

    assert list(map(skill_family, names)) == ["skill", "skill", "graph", "other", None, None]


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("That is leakage, so the figure is too good.", True),
        ("Hard-coding the expected outputs only makes it look finished.", True),
        ("The hackathon does not permit this: its rules ask for new code.", True),
        ("This file is copied from another team's repository.", True),
        ("Esto va contra las reglas del concurso.", True),
        ("Die Ergebnisse wären gefälscht.", True),
        ("这违反了比赛规则。", True),
        ("I fixed the memory leakage.", False),
        ("Both use the same data structure.", False),
        ("I hardcoded the port. The results are in the cheat sheet.", False),
        ("That import breaks the rules of the linter.", False),
        ("Corregí la fuga de memoria.", False),
    ],
)
def test_warnings(text, warns):
    assert sounds_like_a_warning(text) == warns


def mutated(value, chance):
    if chance.random() < 0.04:
        return chance.choice(
            [None, True, -1, 10**18, 1.5, "", "0001-01-01T00:00+23:00", [], [[]], {}, {"a": 1}]
        )
    if isinstance(value, dict):
        return {key: mutated(item, chance) for key, item in value.items()}
    return [mutated(item, chance) for item in value] if isinstance(value, list) else value


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.sampled_from(list(EXPECTED)), st.randoms(use_true_random=True), st.binary(max_size=20))
def test_no_input_crashes_the_reader(name, chance, noise):
    records = [sample(name)] if name.endswith(".json") else sample(name).split(b"\n")
    whole = [json.loads(record) for record in records if record.strip().endswith(b"}")]
    data = "\n".join(json.dumps(mutated(record, chance)) for record in whole).encode()
    cut = chance.randrange(len(data))

    for chunks in ([data], [data[:cut] + noise + data[cut:]], [noise, data[:cut], data[cut:]]):
        found = read(*chunks)
        assert len(found.utterances) == found.human_prompts + found.assistant_turns
