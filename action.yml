name: wiresmith breaking
description: Fails if a change to the spec breaks the wire, and annotates the lines that do.

inputs:
  working-directory:
    description: The folder to run in, inside the checkout.
    default: .
  spec:
    description: The spec's folder. Left out, the project's settings or `spec`.
    default: ""
  against:
    description: Baselines, one on each line. Left out, where the change began and the release tags.
    default: ""
  tags:
    description: Patterns of release tags, one on each line. Left out, the project's settings or `v*`.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install wiresmith
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/wiresmith"
        PATH="$RUNNER_TEMP/wiresmith/bin:$RUNNER_TEMP/wiresmith/Scripts:$PATH"
        python -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BEFORE: ${{ github.event.before }}
        GIT_TERMINAL_PROMPT: "0"
      # If a fetch fails, the next step says what it lacks.
      run: |
        if [[ $(git rev-parse --is-shallow-repository) == true ]]; then
          git fetch --quiet --unshallow --force --tags origin \
            '+refs/heads/*:refs/remotes/origin/*' "$(git rev-parse HEAD)" || true
        fi
        # After a forced push, no branch leads to the commit before it.
        if [[ $BEFORE =~ [1-9a-f] ]] && ! git cat-file -e "$BEFORE" 2>/dev/null; then
          git fetch --quiet origin "$BEFORE" || true
        fi

    - name: Compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPEC: ${{ inputs.spec }}
        AGAINST: ${{ inputs.against }}
        TAGS: ${{ inputs.tags }}
      run: |
        flags=(--format=github)
        add() {
          while read -r value; do
            if [[ $value ]]; then flags+=("$1=$value"); fi
          done <<<"$2"
        }
        add --spec "$SPEC"
        add --against "$AGAINST"
        add --tags "$TAGS"
        PATH="$RUNNER_TEMP/wiresmith/bin:$RUNNER_TEMP/wiresmith/Scripts:$PATH"
        wiresmith breaking "${flags[@]}"
