# Grades a student's repository on every push. Save it there as .github/workflows/racecheck.yml.
name: racecheck

on: [push, workflow_dispatch]

permissions:
  contents: read

env:
  # Where racecheck is released. The copy of this file in a release has both filled in.
  RACECHECK_REPOSITORY: OWNER/tortoise-hare
  RACECHECK_RELEASE: TAG

jobs:
  grade:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - name: Install racecheck
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          gh release download "$RACECHECK_RELEASE" --repo "$RACECHECK_REPOSITORY" --pattern '*-linux-x86_64.tar.gz'
          tar -xzf tortoise-hare-linux-x86_64.tar.gz
          echo "$RUNNER_TEMP/tortoise-hare" >>"$GITHUB_PATH"
      # This fails when points are lost (exit code 1), and when some could not be decided (exit code 4).
      - name: Grade
        run: racecheck check . --spec csc221 --min-score max --format github
