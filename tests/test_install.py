"""The package works when installed, away from the checkout."""

import json
import subprocess
import sys

import pytest

from tests.conftest import CHECKOUT, git, panel_flags
from tests.scripts import PATH, with_meta_judge

pytestmark = pytest.mark.install


def call(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    call(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def wheel(folder):
    git(folder, "clone", str(CHECKOUT), "source")
    call(sys.executable, "-m", "build", "--outdir", folder, folder / "source")
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_judges_with_its_own_rubrics(package, environment, project, provider, tmp_path):
    call(environment / "pip", "uninstall", "--yes", "debate-judge")
    call(environment / "pip", "install", "--constraint", CHECKOUT / "requirements.lock", package(tmp_path))
    provider.script = with_meta_judge

    result = json.loads(
        call(environment / "debate-judge", "evaluate", PATH, "--json", *panel_flags(provider))
    )

    assert result["status"] == "consensus"
    assert "Base rubric: code" in provider.requests[0].text
    call(environment / "debate-judge", "install-skill")
    assert (
        (project / ".claude/skills/debate-judge/SKILL.md").read_text().startswith("---\nname: debate-judge")
    )
    [installed] = environment.parent.glob("lib/*/site-packages/debate")
    wanted = git(CHECKOUT, "ls-files", "debate").splitlines()
    assert {path for path in wanted if not (installed.parent / path).exists()} == set()
