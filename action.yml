name: ctx-audit
description: Stop pull requests that make an LLM application's context worse.
inputs:
  base:
    description: >-
      The commit or branch to compare with, so that only what the change brings can fail. It needs
      `fetch-depth: 0` on the checkout. When it is empty, as outside a pull request, the whole project is checked.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  paths:
    description: Files or folders, one a line. The default is the project.
    default: ""
  max-growth:
    description: How much a context may grow against the base, such as 10%. The default is the config's.
    default: ""
  args:
    description: More flags, separated by spaces, such as `--fail-on error`.
    default: ""
  sarif-file:
    description: Also write a SARIF report here.
    default: ""
  working-directory:
    description: Where to run.
    default: "."
  python:
    description: The interpreter to install into, 3.11 or later. Claude's tokens are estimated on 3.11.
    default: python3
runs:
  using: composite
  steps:
    - name: Install ctx-audit
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/ctx-audit"
        "$RUNNER_TEMP/ctx-audit/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_MAX_GROWTH: ${{ inputs.max-growth }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/action/audit.sh" "$RUNNER_TEMP/ctx-audit/bin/ctx-audit"
