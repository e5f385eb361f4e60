orcr_tool(scaffold)
orcr_data(scaffold template/tsconfig.json template/workflow.ts)
