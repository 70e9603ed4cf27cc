import pytest

from config.errors import Invalid
from config.settings.models import ROLES
from research.instructions import Instructions, InstructionSet, Listing

SKILL = "---\nname: vendors\ndescription: Use when: choosing a vendor\n---\nCompare prices first.\n"


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Instructions(tmp_path)

    return save


def test_with_no_files_a_snapshot_holds_every_default(tmp_path):
    instructions = Instructions(tmp_path)
    assert instructions.snapshot().roles == {role: InstructionSet().of(role) for role in ROLES}
    assert instructions.playbooks() == instructions.diagnose() == []


@pytest.mark.parametrize(
    ("role_file", "skill_file", "encoding"),
    [
        ("writer.md", "SKILL.md", "utf-8"),
        ("Writer.MD", "skill.md", "utf-8-sig"),
        ("writer.md.txt", "SKILL.md.txt", "utf-16"),
    ],
)
def test_files_are_read_as_people_save_them(save, role_file, skill_file, encoding):
    save("instructions/.DS_Store", b"\0")
    save(f"instructions/{role_file}", "Be brief.\r\n".encode(encoding))
    instructions = save(f"playbooks/Vendors/{skill_file}", SKILL.replace("\n", "\r\n").encode(encoding))
    snapshot = instructions.snapshot(" VENDORS")

    assert snapshot.of("writer") == "Be brief.\n\nCompare prices first."
    assert "prices" not in snapshot.of("verifier")
    assert instructions.playbooks() == [Listing("vendors", "Use when: choosing a vendor")]
    assert [each.verdict for each in instructions.diagnose()] == ["ok", "ok"]


@pytest.mark.parametrize("written", ['"Pick one"', "'Pick one'", ">-\n  Pick\n  one", "Pick one  "])
def test_a_description_may_be_quoted_or_folded(save, written):
    instructions = save("playbooks/a/SKILL.md", f"---\ndescription: {written}\nname: a\n---\nGo.")
    assert instructions.playbooks() == [Listing("a", "Pick one")]


def test_only_the_front_matter_is_read_until_a_playbook_is_used(save):
    instructions = save("playbooks/vendors/SKILL.md", SKILL.encode() + b"\xff" * 2_000_000)
    assert instructions.playbooks()[0].error is None
    assert instructions.snapshot("vendors").playbook is None


@pytest.mark.parametrize(
    ("name", "content"),
    [("SKILL.md", "No front matter."), ("SKILL.md", "---\nname: a\n---\nGo."), ("notes.md", SKILL)],
)
def test_a_broken_playbook_is_listed_with_its_error_while_the_defaults_apply(save, name, content):
    instructions = save(f"playbooks/vendors/{name}", content)
    snapshot = instructions.snapshot("vendors")
    assert "SKILL.md" in str(instructions.playbooks()[0].error)
    assert (snapshot.of("writer"), "vendors" in str(snapshot.problems[0])) == (
        InstructionSet().of("writer"),
        True,
    )
    assert [each.verdict for each in instructions.diagnose()] == ["warning"]


def test_a_broken_or_misnamed_role_file_is_a_warning_and_changes_nothing(save, tmp_path):
    defaults = Instructions(tmp_path).snapshot()
    save("instructions/critic.md", "x" * 30_000)
    instructions = save("instructions/writter.md", "Be brief.")
    too_long, misnamed = (str(each.detail) for each in instructions.diagnose())
    assert (instructions.snapshot(), "20,000" in too_long, "`writer`" in misnamed) == (defaults, True, True)


@pytest.mark.parametrize("typed", ["vendor", "../playbooks/vendors"])
def test_an_unknown_playbook_is_refused_with_the_nearest_name(save, typed):
    with pytest.raises(Invalid, match=r"`vendors`|from: vendors"):
        save("playbooks/vendors/SKILL.md", SKILL).snapshot(typed)
