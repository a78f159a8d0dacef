"""A submission's history, from its checkpoint refs, its commits and any brain export."""

from contextlib import ExitStack, closing
from pathlib import Path

from debate.hackathon.history.brain import find_brain, read_brain
from debate.hackathon.history.checkpoints import read_checkpoints
from debate.hackathon.history.commits import read_commits
from debate.hackathon.history.copies import SessionCopy
from debate.hackathon.history.identity import repo_keys, submission_id
from debate.hackathon.history.model import History
from debate.hackathon.history.objects import Objects
from debate.hackathon.history.sessions import read_sessions
from debate.hackathon.transcripts.values import as_object, as_text, parse_object
from debate.protocol.text import count, one_line
from debate.subject.git import GitError, git


def read_history(repo: Path) -> History:
    """Whatever cannot be read becomes a warning."""
    repo = repo.resolve()
    keys = repo_keys(repo)
    history = History(submission_id(keys[0]))
    copies: list[SessionCopy] = []
    with ExitStack() as stack:
        # Without its own .git, git would answer for whichever repository lies above the folder.
        if not (repo / ".git").exists():
            history.warnings.append(
                "This folder is not a git repository, so it has no commits or checkpoints."
            )
        else:
            try:
                copies += _read_git(stack.enter_context(closing(Objects(repo))), history)
            except GitError as error:
                history.warnings.append(f"The repository cannot be read: {one_line(str(error), 300)}")
        try:
            if brain := find_brain(keys):
                copies += read_brain(brain, history)
        except OSError as error:
            history.warnings.append(f"The brain export cannot be read: {error.strerror}.")
        history.sessions = read_sessions(copies, history.warnings)
    history.checkpoints = {copy.checkpoint for copy in copies if copy.checkpoint}
    named = {checkpoint for commit in history.commits for checkpoint in commit.checkpoints}
    if named and not copies:
        history.warnings.append(
            f"Commits name {count(len(named), 'checkpoint')}, but this clone has none. {_where_else(repo)}"
        )
    return history


def _read_git(objects: Objects, history: History) -> list[SessionCopy]:
    try:
        history.commits = read_commits(objects, history.warnings)
    except GitError:
        history.warnings.append("The repository has no commits, or they cannot be read.")
    if (objects.repo / ".git" / "shallow").exists():
        history.warnings.append("This is a shallow clone, so its older commits cannot be seen.")
    copies = read_checkpoints(objects)
    if objects.lost_trees:
        history.warnings.append(
            "Some commits or checkpoints are missing from this clone; nothing was fetched."
        )
    return copies


def _where_else(repo: Path) -> str:
    try:
        settings = parse_object(git(repo, "cat-file", "blob", "HEAD:.entire/settings.json"))
    except GitError:
        settings = {}
    remote = as_object(as_object(settings.get("strategy_options")).get("checkpoint_remote"))
    if name := one_line(as_text(remote.get("repo")), 120):
        return f"The team's settings keep them in another repository, {name}."
    return "The team may not have pushed them, or the clone may lack refs/entire/*."
