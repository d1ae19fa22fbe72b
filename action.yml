name: wheelcheck
description: Check wheels and sdists before a release, with annotations and a job summary.

inputs:
  path:
    description: What to check, such as a folder of wheels, one wheel, or a project folder to build.
    default: dist
  args:
    description: More arguments for `wheelcheck check`, split at white space.
    default: ""
  python:
    description: The Python that runs the check, 3.10 or later. Nothing is installed into it.
    default: python

runs:
  using: composite
  steps:
    # Inputs come as variables, so that the shell never reads them as code.
    - shell: bash
      env:
        CHECKED: ${{ inputs.path }}
        ARGUMENTS: ${{ inputs.args }}
        PYTHON: ${{ inputs.python }}
      run: |
        venv="$RUNNER_TEMP/wheelcheck-action"
        if [ "$RUNNER_OS" = Windows ]; then python="$venv/Scripts/python"; else python="$venv/bin/python"; fi
        "$PYTHON" -m venv "$venv"
        "$python" -I -m pip install --quiet --no-compile "$GITHUB_ACTION_PATH"

        set -o noglob
        check() { "$python" -I -m pytest_wheelcheck check "$CHECKED" $ARGUMENTS --format "$1"; }
        status=0
        check github || status=$?
        if [ "$status" -le 1 ]; then check markdown >> "$GITHUB_STEP_SUMMARY" || true; fi
        exit "$status"
