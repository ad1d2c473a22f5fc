# Runs the gate, and keeps its report in one comment on the pull request.
# Copy this to .github/workflows/wire.yml, and fill in OWNER/wiresmith@COMMIT.
name: wire
on: [pull_request, push]

permissions:
  contents: read
  pull-requests: write

# Two runs for one pull request would each add a comment. Each push is checked on its own.
concurrency:
  group: wire-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  breaking:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/wiresmith@COMMIT
        id: wire
      - name: Comment
        # A fork's token is read-only, so its report is only in the job's summary. Do not switch to
        # pull_request_target for that: it gives a token that can write to a stranger's change.
        if: >-
          !cancelled() && steps.wire.outputs.report
          && github.event.pull_request.head.repo.full_name == github.repository
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          ISSUES: ${{ github.api_url }}/repos/${{ github.repository }}/issues
          NUMBER: ${{ github.event.pull_request.number }}
          REPORT: ${{ steps.wire.outputs.report }}
          MARK: <!-- wiresmith breaking -->
        # The report holds text from the spec, so it travels only in files, never in a command.
        run: |
          body=$RUNNER_TEMP/comment.md
          { echo "$MARK"; cat "$REPORT"; } >"$body"
          ours=$(gh api --paginate "$ISSUES/$NUMBER/comments" --jq \
            '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARK))) | .id')
          if [[ $ours ]]; then
            gh api --silent --method PATCH "$ISSUES/comments/${ours%%$'\n'*}" --field "body=@$body"
          else
            gh api --silent --method POST "$ISSUES/$NUMBER/comments" --field "body=@$body"
          fi
