"""Installing SKILL.md for a coding agent."""

from tests.conftest import CHECKOUT, run

SKILL = (CHECKOUT / "debate/SKILL.md").read_bytes()


def test_it_is_installed_where_agents_look_and_can_be_installed_again(project):
    assert [run("install-skill").code for _ in range(2)] == [0, 0]
    assert (project / ".claude/skills/debate-judge/SKILL.md").read_bytes() == SKILL


def test_an_edited_copy_is_replaced_only_by_force(project):
    run("install-skill", "skills")
    copy = project / "skills/debate-judge/SKILL.md"
    copy.write_text("Mine.")

    refused = run("install-skill", "skills")

    assert (refused.code, "--force" in refused.stderr, copy.read_text()) == (2, True, "Mine.")
    assert (run("install-skill", "skills", "--force").code, copy.read_bytes()) == (0, SKILL)


def test_a_folder_that_cannot_be_made_is_named(project):
    refused = run("install-skill", "spec.yaml/skills")

    assert (refused.code, "name another folder" in refused.stderr) == (2, True)
