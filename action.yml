name: wiresmith breaking
description: Fails if a change to the spec breaks the wire, and annotates the lines that do.

inputs:
  working-directory:
    description: The folder to run in, inside the checkout.
    default: .
  spec:
    description: Specs, one on each line. Left out, the project's settings or `spec`.
    default: ""
  against:
    description: Baselines, one on each line. Left out, where the change began and the release tags.
    default: ""
  tags:
    description: Patterns of release tags, one on each line. Left out, the project's settings or `v*`.
    default: ""

outputs:
  verdict:
    description: "`pass`, `fail`, or `error` if the specs could not be compared."
    value: ${{ steps.compare.outputs.verdict }}
  bump:
    description: "`major`, `minor`, `patch` or `none`. Empty after an error."
    value: ${{ steps.compare.outputs.bump }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.compare.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        # The job's later steps keep their own Python. In a container or on a self-hosted runner,
        # this one then finds libpython only through LD_LIBRARY_PATH, which our steps set.
        update-environment: false

    - name: Install wiresmith
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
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
      id: compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SPEC: ${{ inputs.spec }}
        AGAINST: ${{ inputs.against }}
        TAGS: ${{ inputs.tags }}
      run: |
        # A job may use the action more than once.
        out=$(mktemp -d "$RUNNER_TEMP/wiresmith-report.XXXXXX")
        flags=(--format=github "--format=markdown=$out/report.md" "--format=json=$out/report.json")
        add() {
          while read -r value; do
            if [[ $value ]]; then flags+=("$1=$value"); fi
          done <<<"$2"
        }
        add --spec "$SPEC"
        add --against "$AGAINST"
        add --tags "$TAGS"
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        PATH="$RUNNER_TEMP/wiresmith/bin:$RUNNER_TEMP/wiresmith/Scripts:$PATH"
        status=0
        wiresmith breaking "${flags[@]}" || status=$?

        if ((status < 2)) && [[ -s $out/report.json ]]; then
          if ((status)); then verdict=fail; else verdict=pass; fi
          bump=$(python -I -c 'import json, sys; print(json.load(sys.stdin)["bump"], end="")' <"$out/report.json")
        else
          # Without a report, a comment from an earlier push would go on saying that all is well.
          verdict=error bump=""
          printf '## Wire changes\n\nThe specs could not be compared. The log of the job says why.\n' >"$out/report.md"
        fi
        printf 'verdict=%s\nbump=%s\nreport=%s\n' "$verdict" "$bump" "$out/report.md" >>"$GITHUB_OUTPUT"
        cat "$out/report.md" >>"$GITHUB_STEP_SUMMARY"
        exit "$status"
