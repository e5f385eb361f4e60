from support.orcr import BUILD, SOURCE


def test_the_demo_lands_its_epic_through_a_rejection_and_a_conflict(orcr):
    output = orcr.execute([SOURCE / "scripts/demo"], env={"ORCR_BUILD": str(BUILD)}).stdout
    assert "The reviewer rejected" in output and " conflict " in output
    assert "4 landed, 0 blocked, 0 remaining" in output and "feat: Add slug  [kit-slug]" in output
