# Measures the default branch each night, and keeps the history and its page on a branch of their own.
# Copy it to .github/workflows/ and fill in `env`.
name: benchmark history
on:
  schedule: [{cron: '17 3 * * *'}]
  workflow_dispatch:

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
  # For `history report` and `history check`, such as "--threshold real_time=20%". "--since COMMIT" accepts the changes
  # up to that commit.
  CHECK_OPTIONS: ''
  # 'true' makes the page the repository's whole GitHub Pages site, in place of any other. Such a site is as a rule
  # public, even if the repository is private. Under Settings > Pages, choose "GitHub Actions" as the source.
  REPLACE_PAGES_SITE: 'false'

jobs:
  # This job has no concurrency group: GitHub cancels a run that waits in one when another arrives.
  record:
    if: github.ref_name == github.event.repository.default_branch || github.event_name == 'schedule'
    runs-on: ubuntu-latest
    container: debian:12
    env: {TOOLS: /opt/beliefbench, RESULTS: /tmp/results}
    defaults: {run: {shell: bash}}
    permissions: {contents: write}
    outputs:
      recorded: ${{ steps.record.outputs.recorded }}
      # A job's `if` cannot read `env`.
      publish: ${{ env.REPLACE_PAGES_SITE }}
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
      # A build may ask git for tags.
      - uses: actions/checkout@v7
        with: {fetch-depth: 0, filter: 'blob:none', submodules: recursive}
      - run: git lfs pull
      - name: Measure
        run: |
          bash -e -c "$BUILD"
          mkdir -p "$RESULTS"
          "./$PROGRAM" --benchmark_repetitions="$REPETITIONS" --benchmark_enable_random_interleaving=true \
            --benchmark_out="$RESULTS/timings.json" --benchmark_out_format=json
          # Exit code 1 is for a case that failed or could not be counted, which the file tells the history of.
          [[ $COUNT != true ]] || beliefbench count "./$PROGRAM" --out "$RESULTS/counts.json" || (($? == 1))
      # The push is never forced. If another run pushed first it is refused, and this one adds its results to that
      # run's history and tries again. So neither entry is lost, and the page is always that of the history beside it.
      - name: Add to the history
        id: record
        run: |
          commit=$(git rev-parse HEAD)
          time=$(git show --no-patch --format=%ct)
          read -r -a options <<<"$CHECK_OPTIONS"
          for attempt in 1 2 3 4 5; do
            # Exit code 2 means that there is no such branch. Any other failure must not start a new history.
            found=0
            git ls-remote --exit-code origin "refs/heads/$HISTORY_BRANCH" >/dev/null || found=$?
            if ((found == 0)); then
              git fetch --quiet --depth 1 origin "refs/heads/$HISTORY_BRANCH"
              git checkout --quiet --force --detach FETCH_HEAD
            elif ((found == 2)); then
              git switch --quiet --discard-changes --orphan "first-history-$attempt"
            else
              exit "$found"
            fi
            beliefbench history add history.h5 "$RESULTS"/*.json --commit "$commit" --time "$time" --machine "$MACHINE"
            mkdir -p page
            beliefbench history report history.h5 --out page/index.html --title "$GITHUB_REPOSITORY" \
              --commit-url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/commit/{}" "${options[@]}"
            git add --force history.h5 page/index.html
            git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit --quiet --message "Measure $commit"
            if git push --quiet origin "HEAD:refs/heads/$HISTORY_BRANCH"; then
              echo recorded=true >>"$GITHUB_OUTPUT"
              exit 0
            fi
            sleep "$((RANDOM % (2 * attempt)))"
          done
          echo "The history could not be pushed; the results are kept as an artifact of this run." >&2
          exit 1
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: results-${{ github.run_attempt }}
          path: ${{ env.RESULTS }}
          if-no-files-found: ignore
      - name: Fail while an alarm stands or a case is missing
        run: |
          read -r -a options <<<"$CHECK_OPTIONS"
          beliefbench history check history.h5 --strict --format markdown "${options[@]}" >>"$GITHUB_STEP_SUMMARY"

  # It takes the branch as it is by then, so a run that GitHub cancels here loses nothing.
  publish:
    needs: record
    if: ${{ !cancelled() && needs.record.outputs.recorded == 'true' && needs.record.outputs.publish == 'true' }}
    runs-on: ubuntu-latest
    concurrency: benchmark-page
    permissions: {contents: read, pages: write, id-token: write}
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ env.HISTORY_BRANCH }}
      # A run keeps the artifacts of its earlier attempts, and two of one name cannot be deployed.
      - uses: actions/upload-pages-artifact@v5
        with:
          name: page-${{ github.run_attempt }}
          path: page
      - uses: actions/deploy-pages@v5
        id: deploy
        with:
          artifact_name: page-${{ github.run_attempt }}
