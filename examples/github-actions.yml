# Fails a pull request that makes a model worse in multi-turn conversation.
# Copy it to .github/workflows/, and see docs/guides/ci-gate.md.
#
# It expects two files in your repository: astray.yaml, which names the model or
# application under test, and evals/instructions.jsonl. Set the repository
# variable ASTRAY_REPO to the git URL of astray, and the secret OPENAI_API_KEY.
name: Multi-turn gate

on: pull_request

permissions:
  contents: read

concurrency:
  group: astray-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          path: base
          ref: ${{ github.event.pull_request.base.sha }}

      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - name: Install astray
        env:
          ASTRAY_REPO: ${{ vars.ASTRAY_REPO }}
        run: |
          git clone --depth 1 "$ASTRAY_REPO" "$RUNNER_TEMP/astray"
          go install -C "$RUNNER_TEMP/astray" ./cmd/astray

      # Pushes on the same base commit and instructions share its paid calls.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: astray.db
          key: astray-${{ github.event.pull_request.base.sha }}-${{ hashFiles('new/evals/**') }}

      # Exit code 1 means that some conversations are errors, and 3 that a must_pass
      # record failed. The gate judges both.
      - name: Play the base
        working-directory: base
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: >
          astray run --store ../astray.db --name base --data ../new/evals/instructions.jsonl
          --setting sharded --runs 10 --budget 5 || [[ $? == [13] ]]

      # Saved before the change is played, so that no push reuses another's replies.
      - uses: actions/cache/save@v4
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: astray.db
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - name: Play the change
        working-directory: new
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: >
          astray run --store ../astray.db --name new --data evals/instructions.jsonl
          --setting sharded --runs 10 --budget 5 || [[ $? == [13] ]]

      - name: Compare
        run: >
          astray compare base new --max-regression 5 --strict --junit astray.xml
          --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: astray
          path: |
            astray.db
            astray.xml
