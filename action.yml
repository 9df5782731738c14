name: Tare
description: Fail a pull request that makes a coding agent lose instructions or pass a budget, and say what it changes
inputs:
  base:
    description: The commit to compare with. A pull request is checked out as a merge, whose first parent is its base
    default: HEAD^1
  strict:
    description: Fail on warnings too
    default: "false"
  folder:
    description: Where the agents start
    default: .
runs:
  using: composite
  steps:
    - name: Install Tare
      shell: bash
      run: |
        python=python3 scripts="$RUNNER_TEMP/tare/bin"
        if [ "$RUNNER_OS" = Windows ]; then python=python scripts="$RUNNER_TEMP/tare/Scripts"; fi
        "$python" -I -m venv "$RUNNER_TEMP/tare" # -I: the working folder is the pull request's, and may hold a venv.py
        "$scripts/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "TARE=$scripts/tare" >> "$GITHUB_ENV"
    - name: Check
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        STRICT: ${{ inputs.strict }}
        FOLDER: ${{ inputs.folder }}
      run: |
        check=("$TARE" check "$FOLDER" --base "$BASE")
        if [ "$STRICT" = true ]; then check+=(--strict); fi
        "${check[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || test $? = 1
        "${check[@]}" --format github
