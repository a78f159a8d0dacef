from concurrent.futures import ThreadPoolExecutor

import pytest

from debate.protocol.errors import InputError
from debate.subject.clone import clone, is_url, public
from debate.subject.entry import open_entry
from tests.conftest import git


def commit(folder, **files):
    for stem, text in files.items():
        (folder / f"{stem}.py").write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Work")


def paths(entry):
    return [document.path for document in entry.subject.snapshot.documents]


@pytest.fixture
def repository(tmp_path):
    """On main, which has moved on since `feature` left it."""
    folder = tmp_path / "team rocket"
    folder.mkdir()
    git(folder, "init")
    commit(folder, app="a = 1\nb = 2\n", util="u = 1\n")
    git(folder, "switch", "-c", "feature")
    commit(folder, app="a = 1\nb = 3\nc = 4\n")
    git(folder, "switch", "main")
    commit(folder, later="x = 1\n")
    return folder


@pytest.fixture
def opened(tmp_path):
    out = tmp_path / "out"
    return lambda source, branch=None: open_entry(str(source), branch, out / "clones", [out])


def test_a_repository_is_its_working_tree_under_a_blind_name(repository, opened):
    (repository / "draft.py").write_text("d = 1\n")
    entry = opened(repository)
    mark = entry.subject.content_digest[:6]
    assert paths(entry) == ["app.py", "draft.py", "later.py", "util.py"]
    assert (entry.subject.label, entry.subject.stem) == (f"Entry {mark}", f"entry-{mark}")
    assert (entry.git.branch, entry.git.head) == ("main", git(repository, "rev-parse", "HEAD"))
    assert entry.git.summary() == "2 commits, 3 files changed, 4 lines added, 0 removed"


def test_a_folder_or_file_inside_a_checkout_has_no_figures(repository, opened):
    inner = repository / "inner"
    (inner / ".git").mkdir(parents=True)
    (inner / "a.py").write_text("a = 1\n")
    for source in (inner, inner / "a.py"):
        entry = opened(source)
        assert (paths(entry), entry.root, entry.git) == (["a.py"], inner, None)


def test_a_repository_without_commits_is_still_judged(tmp_path, opened):
    git(tmp_path, "init", "new")
    (tmp_path / "new/a.py").write_text("a = 1\n")
    assert opened(tmp_path / "new").git.head is None


def test_a_url_is_cloned_then_updated(repository, opened):
    first = opened(repository.as_uri())
    assert first.subject == opened(repository).subject
    git(repository, "reset", "--hard", "HEAD~")
    commit(repository, other="o = 1\n")
    second = opened(repository.as_uri())
    assert (second.root, paths(second)) == (first.root, ["app.py", "other.py", "util.py"])


def test_one_url_can_be_opened_by_several_threads(repository, opened):
    with ThreadPoolExecutor(3) as pool:
        assert len({entry.subject.label for entry in pool.map(opened, [repository.as_uri()] * 3)}) == 1


@pytest.mark.parametrize("form", ["folder", "url", "checkout", "bare", "shallow"])
def test_a_branch_is_its_difference_from_main(repository, opened, tmp_path, form):
    source = {"folder": repository, "url": repository.as_uri()}.get(form, tmp_path / "copy")
    flags = {"checkout": [], "bare": ["--bare"], "shallow": ["--depth=2", "--no-single-branch"]}
    if form in flags:
        git(tmp_path, "clone", *flags[form], repository.as_uri(), "copy")
    entry = opened(source, "feature")
    assert paths(entry) == ["app.py"]
    assert entry.subject.snapshot.documents[0].changed == [2, 3]
    assert (entry.git.branch, entry.git.base) == ("feature", "main")
    assert entry.git.summary() == "1 commit, 1 file changed, 2 lines added, 1 removed"
    assert git(repository, "status", "--short", "--branch") == "## main"


def test_the_main_branch_is_judged_whole(repository, opened):
    assert paths(opened(repository, "main")) == ["app.py", "later.py", "util.py"]


def test_a_broken_entry_gives_its_reason(repository, opened, tmp_path):
    (tmp_path / "empty").mkdir()
    git(repository, "branch", "merged", "main~")
    for source, branch, reason in [
        ("", None, "is empty"),
        (tmp_path / "absent", None, "does not exist"),
        (tmp_path / "empty", None, "empty holds nothing to judge"),
        (tmp_path / "empty", "feature", "not a git repository"),
        ((tmp_path / "absent").as_uri(), None, "could not be cloned"),
        (repository, "absent", "no branch 'absent'; its branches are: feature, main"),
        (repository, "merged", "adds nothing to 'main'"),
    ]:
        with pytest.raises(InputError, match=reason):
            opened(source, branch)


def test_nothing_that_a_repository_names_is_run_or_followed(repository, opened, tmp_path):
    marker, program = tmp_path / "marker", tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {marker}\n")
    program.chmod(0o755)
    (repository / ".gitattributes").write_text("* filter=x diff=x\n")
    (repository / "link.py").symlink_to(program)
    commit(repository)
    for key in [
        "core.fsmonitor",
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.external",
        "uploadpack.packObjectsHook",
    ]:
        git(repository, "config", key, str(program))
    assert "link.py" not in paths(opened(repository))
    assert not (opened(repository, "main").root / "link.py").is_symlink()
    assert not marker.exists()


def test_a_clone_takes_extra_refs_and_names_its_source(repository, tmp_path):
    git(repository, "update-ref", "refs/entire/one", "feature")
    git(repository, "switch", "--detach", "feature")
    clone(str(repository), tmp_path / "copy", ["+refs/entire/*:refs/entire/*"])
    assert git(tmp_path / "copy", "remote", "get-url", "origin") == str(repository)
    assert len(set(git(tmp_path / "copy", "rev-parse", "refs/entire/one", "HEAD").split())) == 1


def test_a_clone_refuses_options_other_transports_and_foreign_folders(repository, tmp_path):
    for source, reason in [("--bare", "option"), ("other://x", "use one of"), (str(tmp_path), "not a clone")]:
        with pytest.raises(InputError, match=reason):
            clone(source, repository)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("https://me:p@ss/word@example.invalid/a.git", "https://example.invalid/a.git"),
        ("https://token@example.invalid:8443/a?key=1", "https://example.invalid:8443/a"),
        ("https://example.invalid:8443/@team/a", "https://example.invalid:8443/@team/a"),
        ("ssh://git:word@example.invalid/a", "ssh://git@example.invalid/a"),
        ("git@example.invalid:team/a.git", "git@example.invalid:team/a.git"),
    ],
)
def test_credentials_are_stripped_from_urls(source, shown):
    assert is_url(source)
    assert public(source) == shown


@pytest.mark.parametrize("source", ["atlas", "C:\\work\\atlas", "C:/work", "./a.b:c", "ext::program"])
def test_paths_are_not_urls(source):
    assert not is_url(source)
