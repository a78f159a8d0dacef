import json
import pickle
from functools import partial

import pytest

from debate.hackathon.history.reader import read_history
from debate.subject.git import git, git_text
from tests.events import LAYOUTS, PROMPTS, at, brain, commit, partial_clone, team, transcript

V1 = "refs/heads/entire/checkpoints/v1"


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTIRE_PLUGIN_DATA_DIR", str(tmp_path / "data" / "judge"))
    return tmp_path / "data" / "brain"


@pytest.fixture
def repo(tmp_path):
    return team(tmp_path / "tides", layout=None)


def checkpoint(repo, minute, files, session="s", **metadata):
    record = json.dumps({"session_id": session, "created_at": at(minute).isoformat(), **metadata})
    files = {"metadata.json": record, **files}
    commit(repo, {f"ab/{minute:010}/0/{name}": text for name, text in files.items()}, ref=V1)


def prompts(session):
    return tuple(said.text for said in session.utterances if said.role == "human")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_one_session_from_its_three_copies(tmp_path, layout):
    history = read_history(team(tmp_path / "tides", layout=layout))

    [session] = history.sessions
    assert (session.id, prompts(session), session.tokens["input"]) == ("tides-session-1", PROMPTS, 300)
    assert (len(history.checkpoints), len(history.commits), history.warnings) == (3, 3, [])
    assert pickle.loads(pickle.dumps(history)) == history


def test_local_and_remote_tracking_checkpoints_are_united(tmp_path):
    repo = team(tmp_path / "tides")
    git(repo, "update-ref", "refs/remotes/origin/entire/checkpoints/v1", V1)
    git(repo, "update-ref", V1, f"{V1}~2")
    checkpoint(repo, 90, {"full.jsonl": transcript("s", times=(70, 80, 85))})

    assert [session.human_prompts for session in read_history(repo).sessions] == [3, 3]


def test_chunks_are_joined_in_order(repo):
    names = ("full.jsonl", "full.jsonl.001", "full.jsonl.002")
    checkpoint(
        repo, 40, {name: transcript(name, [prompt]) for name, prompt in zip(names, PROMPTS, strict=True)}
    )

    assert prompts(read_history(repo).sessions[0]) == PROMPTS


def test_compact_shares_are_added_up_when_the_raw_transcript_is_gone(repo):
    for minute, prompt in enumerate(PROMPTS):
        checkpoint(repo, minute, {"transcript.jsonl": transcript(prompt, [prompt], dialect="compact")})

    assert prompts(read_history(repo).sessions[0]) == PROMPTS


def test_a_reused_id_keeps_every_conversation_and_a_second_id_repeats_none(repo):
    checkpoint(repo, 40, {"full.jsonl": transcript("one")}, "2026-03-14-abc")
    checkpoint(repo, 50, {"full.jsonl": transcript("two")}, "2026-03-14-abc")
    checkpoint(repo, 60, {"full.jsonl": transcript("two")}, "again")

    assert [session.human_prompts for session in read_history(repo).sessions] == [6]


def test_an_unknown_dialect_falls_back_on_the_metadata(repo):
    files, usage = {"full.jsonl": "<log/>", "prompt.txt": "One\n\n---\n\nTwo"}, {"input_tokens": 7}
    checkpoint(repo, 40, files, token_usage=usage, files_touched=7)
    checkpoint(repo, 50, files, token_usage=usage)
    checkpoint(repo, 60, files, token_usage=usage, checkpoint_transcript_start=4)

    history = read_history(repo)

    [session] = history.sessions
    assert (prompts(session), session.started_at, session.tokens["input"]) == (("One", "Two"), at(40), 14)
    assert "unknown dialect" in history.warnings[0]


def test_missing_blobs_are_survived_and_never_fetched(tmp_path):
    clone = partial_clone(team(tmp_path / "whole", replies=("", "", "Long. " * 500)), tmp_path / "clone")
    objects = partial(git_text, clone, "count-objects", "-v")
    before = objects()

    history = read_history(clone)

    assert (prompts(history.sessions[0]), objects()) == (PROMPTS[:2], before)
    assert "an older one was read" in history.warnings[0]


@pytest.mark.parametrize("state", ["absent", "plain", "empty", "broken"])
def test_no_repository_is_a_warning_even_inside_another(repo, state):
    folder = repo / "inner"
    if state != "absent":
        (folder / (".git" if state == "broken" else "")).mkdir(parents=True)
    if state == "empty":
        git(folder, "init")

    history = read_history(folder)

    assert (history.submission_id, history.commits, len(history.warnings)) == ("gh/local/inner", [], 1)


def test_nothing_that_the_config_names_is_run(tmp_path):
    repo, program = team(tmp_path / "tides", files={".gitattributes": "* diff=x filter=x"}), tmp_path / "run"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.smudge"):
        git(repo, "config", key, str(program))

    assert read_history(repo).sessions
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("origin", "key"),
    [
        ("https://me@github.com/Tide/App.git", "gh/Tide/App"),
        ("git@github.com:Tide/App.git", "gh/tide/app"),
        ("ssh://git@gitlab.com:22/group/Tide/App", "gl/group/tide/app"),
        ("https://git.example.org/Tide/App", "git.example.org/Tide/App"),
        ("https://git.example.org/Tide/App", "xyz/tide/app"),
    ],
)
def test_a_brain_is_found_under_either_key(tmp_path, data, origin, key):
    folder = brain(data, key)

    history = read_history(team(tmp_path / "tides", layout=None, origin=origin))

    assert (history.submission_id, history.brain_path) == ("gh/Tide/App", str(folder.resolve()))


def test_retracted_facts_are_left_out(repo, data):
    brain(data, "local/tides")

    assert read_history(repo).facts == ["Rows are summed in one pass."]


def test_a_brain_adds_its_semantic_layer_and_repeats_no_session(tmp_path, data):
    brain(data, "local/tides", "tides")

    history = read_history(team(tmp_path / "tides"))

    assert [session.human_prompts for session in history.sessions] == [3]
    assert "Busiest files: app.py (1)" in history.semantic


def test_a_transcript_outside_the_brain_is_not_read(tmp_path, repo, data):
    link = brain(data, "local/tides") / "sessions/main/1.jsonl"
    link.symlink_to(link.rename(tmp_path / "outside.jsonl"))

    history = read_history(repo)

    assert history.sessions[0].utterances == []
    assert "outside the brain export" in history.warnings[0]
