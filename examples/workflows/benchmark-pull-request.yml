# Judges the speed of a pull request, and keeps one comment on it up to date.
# Copy it to .github/workflows/ and fill in `env`. A fork's pull request gets the run's summary, but no comment.
name: benchmark pull request
on: pull_request

env:
  BELIEFBENCH_URL: ''     # The git address of beliefbench,
  BELIEFBENCH_COMMIT: ''  # and the commit or tag to use.
  PACKAGES: g++ cmake make libbenchmark-dev
  BUILD: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4
  PROGRAM: build/my_benchmarks
  REPETITIONS: 5
  # A hosted runner's own name says nothing of its hardware, so the history gets this one.
  MACHINE: github-runner
  HISTORY_BRANCH: benchmark-history
  # "base" builds the base too and runs the two in turn, which suits shared runners. "history" builds once, and judges
  # against what benchmark-history.yml recorded; only it uses the three settings above.
  AGAINST: base
  COMPARE_OPTIONS: --threshold 10%

# An older run must not write its comment over a newer one's.
concurrency:
  group: benchmark-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    container: debian:12
    env: {TOOLS: /opt/beliefbench, RESULTS: /tmp/results.json}
    defaults: {run: {shell: bash}}
    permissions: {contents: read, pull-requests: write}
    steps:
      - name: Install packages
        run: |
          apt-get update
          # shellcheck disable=SC2086
          apt-get install -y git ca-certificates curl jq $PACKAGES
          git config --global --add safe.directory '*'
      - uses: actions/cache@v4
        with:
          path: ${{ env.TOOLS }}
          key: beliefbench-debian-12-${{ env.BELIEFBENCH_COMMIT }}
      - name: Install beliefbench
        run: |
          git clone --quiet "${BELIEFBENCH_URL:?set it at the top of this workflow}" "$RUNNER_TEMP/source"
          cd "$RUNNER_TEMP/source"
          git checkout --quiet "${BELIEFBENCH_COMMIT:?set it at the top of this workflow}"
          scripts/packages.sh build
          if [[ ! -x $TOOLS/bin/beliefbench ]]; then
            scripts/build.sh
            cmake --install build --prefix "$TOOLS"
          fi
          echo "$TOOLS/bin" >>"$GITHUB_PATH"
      # HEAD is the pull request merged into its base, which is the first parent.
      - uses: actions/checkout@v4
        with: {fetch-depth: 2, submodules: recursive}
      - name: Compare with the base
        if: env.AGAINST == 'base'
        run: |
          read -r -a options <<<"$COMPARE_OPTIONS"
          compare-revisions.sh --build "$BUILD" --program "$PROGRAM" HEAD^1 HEAD \
            --format markdown "${options[@]}" >"$RUNNER_TEMP/report.md"
      - name: Compare with the history
        if: env.AGAINST != 'base'
        run: |
          git fetch --quiet --depth 1 origin "refs/heads/$HISTORY_BRANCH"
          git show FETCH_HEAD:history.h5 >"$RUNNER_TEMP/history.h5"
          bash -e -c "$BUILD"
          "./$PROGRAM" --benchmark_repetitions="$REPETITIONS" --benchmark_enable_random_interleaving=true \
            --benchmark_out="$RESULTS" --benchmark_out_format=json
          read -r -a options <<<"$COMPARE_OPTIONS"
          beliefbench compare "$RUNNER_TEMP/history.h5" "$RESULTS" --machine "$MACHINE" \
            --format markdown "${options[@]}" >"$RUNNER_TEMP/report.md"
      # Also after a failure, so that an earlier verdict does not stay as if it were this commit's.
      - name: Write the comment
        if: ${{ !cancelled() }}
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
          HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        run: |
          cd "$RUNNER_TEMP"
          [[ -s report.md ]] || echo "**Nothing could be judged.** The run's log says why." >report.md
          cat report.md >>"$GITHUB_STEP_SUMMARY"
          # The token of a fork's pull request cannot write.
          [[ $HEAD_REPOSITORY == "$GITHUB_REPOSITORY" ]] || exit 0

          # A comment holds 65,536 characters, so a long report is cut at the end of a line.
          marker='<!-- beliefbench -->'
          run=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
          {
            echo "$marker"
            echo "Benchmarks of $HEAD_COMMIT, from [this run]($run)."
            (($(wc -c <report.md) <= 60000)) || echo "The end is cut off here; the run's summary has it all."
            echo
            LC_ALL=C awk '(size += length + 1) <= 60000' report.md
          } | jq --raw-input --slurp '{body: .}' >comment.json

          api() {
            curl --silent --show-error --fail --header "Authorization: Bearer $TOKEN" \
              --header 'Content-Type: application/json' "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$1" "${@:2}"
          }
          for ((page = 1; ; ++page)); do
            api "$NUMBER/comments?per_page=100&page=$page" >page.json
            id=$(jq --arg marker "$marker" 'first(.[] | select(.user.login == "github-actions[bot]")
                   | select(.body | startswith($marker)) | .id)' page.json)
            [[ -z $id && $(jq length page.json) == 100 ]] || break
          done
          if [[ -n $id ]]; then
            api "comments/$id" --request PATCH --data-binary @comment.json >/dev/null
          else
            api "$NUMBER/comments" --data-binary @comment.json >/dev/null
          fi
