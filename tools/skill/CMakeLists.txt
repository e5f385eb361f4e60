orcr_tool(skill)
orcr_data(skill SKILL.md)
