version: 1
max_growth: 10%
calls_per_day: 500
budgets: {total: 50%}
variables: {today: never}
sections: {member_notes: memory}
models:
  desk-model: {like: gpt-4o, window: 4000, input_price: 0.5}
contexts:
  desk:
    prompt: prompt.md
    tools: mcp-tools.json
    model: desk-model
    counter: o200k
    budgets: {tools: 10, "section:loans": 1k}
  traffic:
    logs: requests.jsonl
select: [budget, clash/forbidden-tool]
extend_select: [team]
ignore: [budget/distraction]
fail_on: note
rules:
  team/word: {word: mornings, severity: error}
  budget/near-limit: off
exclude: [report.json]
plugins: [lint]
baseline: baseline.json
suppress:
  - rule: budget/exceeded
    context: desk
    reason: The server is not ours.
