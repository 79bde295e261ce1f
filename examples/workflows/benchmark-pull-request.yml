# Judges a pull request by its instruction counts and its timings, and keeps one comment on it up to date.
# Copy it to .github/workflows/ and fill in `env`. A fork's pull request gets the run's summary, but no comment.
name: benchmark pull request
on: pull_request

env:
  BELIEFBENCH_URL: ''     # The git address of beliefbench,
  BELIEFBENCH_COMMIT: ''  # and the commit or tag to use.
  PACKAGES: g++ cmake make libbenchmark-dev
  BUILD: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel 4
  PROGRAM: build/my_benchmarks
  COUNT: 'true'  # Count instructions too. Make it 'false' for a program that valgrind cannot run.
  REPETITIONS: 5
  # A hosted runner's own name says nothing of its hardware, so the history gets this one.
  MACHINE: github-runner
  HISTORY_BRANCH: benchmark-history
  # "base" builds the base too and runs the two in turn, which suits shared runners. "history" builds once, and judges
  # against what benchmark-history.yml recorded; only it uses the three settings above.
  AGAINST: base
  COUNT_OPTIONS: --threshold 1%
  COMPARE_OPTIONS: --threshold 10%  # For the timings.

# An older run must not write its comment over a newer one's.
concurrency:
  group: benchmark-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    container: debian:12
    env: {TOOLS: /opt/beliefbench, RESULTS: /tmp/results}
    defaults: {run: {shell: bash}}
    permissions: {contents: read, pull-requests: write}
    steps:
      - name: Install packages
        run: |
          apt-get update
          # shellcheck disable=SC2086
          apt-get install -y git git-lfs ca-certificates curl jq valgrind $PACKAGES
          git config --global --add safe.directory '*'
      - uses: actions/cache/restore@v6
        id: cache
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
      # Now, since actions/cache saves nothing from a job that fails, as this one does on a regression.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6
        with:
          path: ${{ env.TOOLS }}
          key: ${{ steps.cache.outputs.cache-primary-key }}
      # HEAD is the pull request merged into its base, which is the first parent. A build may ask git for tags.
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, filter: 'blob:none', submodules: recursive}
      - run: git lfs pull
      # Counts miss sleeps and cache misses, and timings miss small changes, so both are judged whatever the other
      # finds. Either can fail the job: by a regression (exit code 1), and also by being blind (3).
      - name: Compare with the base
        if: env.AGAINST == 'base'
        run: |
          status=0
          read -r -a options <<<"$COMPARE_OPTIONS"
          compare-revisions.sh --build "$BUILD" --program "$PROGRAM" HEAD^1 HEAD \
            --format markdown "${options[@]}" >"$RUNNER_TEMP/Timings.md" || status=$?
          read -r -a options <<<"$COUNT_OPTIONS"
          [[ $COUNT != true ]] || ((status >= 125)) ||
            beliefbench compare --run build-revisions/{old,new}/"$PROGRAM" --metric instructions \
              --format markdown "${options[@]}" >"$RUNNER_TEMP/Counts.md"
          exit "$status"
      - name: Compare with the history
        if: env.AGAINST != 'base'
        run: |
          history=$RUNNER_TEMP/history.h5
          git fetch --quiet --depth 1 origin "refs/heads/$HISTORY_BRANCH"
          git show FETCH_HEAD:history.h5 >"$history"
          # Not every commit has had its night.
          beliefbench history show "$history" --machine "$MACHINE" --last 100 --format json |
            jq --raw-output '[.rows[].commit] | unique[]' >"$RUNNER_TEMP/measured"
          base=$(grep --max-count 1 --fixed-strings --file "$RUNNER_TEMP/measured" <(git rev-list HEAD^1)) ||
            { echo "None of the history's last 100 commits is an ancestor of this one." >&2 && exit 1; }
          judge() {
            read -r -a options <<<"$2"
            beliefbench compare "$history" "$RESULTS/$1.json" --machine "$MACHINE" --base "$base" \
              --format markdown "${options[@]}" >"$RUNNER_TEMP/$1.md"
          }
          bash -e -c "$BUILD"
          mkdir -p "$RESULTS"
          "./$PROGRAM" --benchmark_repetitions="$REPETITIONS" --benchmark_enable_random_interleaving=true \
            --benchmark_out="$RESULTS/Timings.json" --benchmark_out_format=json
          status=0
          judge Timings "$COMPARE_OPTIONS" || status=$?
          if [[ $COUNT == true ]]; then
            beliefbench count "./$PROGRAM" --out "$RESULTS/Counts.json" || (($? == 1))
            judge Counts "$COUNT_OPTIONS"
          fi
          exit "$status"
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
          # A comment holds 65,536 characters, so there a long report is cut at the end of a line.
          marker='<!-- beliefbench -->'
          run=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
          printf '%s\n' "$marker" "Benchmarks of $HEAD_COMMIT, from [this run]($run)." >comment.md
          for part in Counts Timings; do
            [[ $part != Counts || $COUNT == true ]] || continue
            [[ -s $part.md ]] || echo "**Nothing could be judged.** The run's log says why." >"$part.md"
            printf '\n### %s\n\n' "$part" | tee --append comment.md | cat - "$part.md" >>"$GITHUB_STEP_SUMMARY"
            LC_ALL=C awk '(size += length + 1) <= 30000' "$part.md" >>comment.md
            (($(wc -c <"$part.md") <= 30000)) ||
              printf '\n</details>\n\n%s\n' "The end is cut off here; the run's summary has it all." >>comment.md
          done
          # The token of a fork's pull request cannot write.
          [[ $HEAD_REPOSITORY == "$GITHUB_REPOSITORY" ]] || exit 0
          jq --raw-input --slurp '{body: .}' comment.md >comment.json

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
