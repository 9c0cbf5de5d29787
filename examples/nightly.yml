# A GitHub Actions workflow, for .github/workflows/ in a checkout of torchrift.
name: torchrift
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: write # for the release that keeps the database
concurrency: torchrift

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install tonight's PyTorch
        env:
          NIGHTLY_INDEX: ${{ vars.NIGHTLY_INDEX }} # the index of nightly wheels that you test
        run: |
          python -m venv nightly
          nightly/bin/pip install --pre torch --index-url "$NIGHTLY_INDEX"
          nightly/bin/pip install pyro-ppl
      - name: Let bubblewrap make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # In a release, since a cache is evicted after a week and an artifact expires.
      - name: Fetch the database
        id: fetch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release view torchrift-database >/dev/null ||
            gh release create torchrift-database --prerelease --notes "The nightly campaign's database"
          newest=$(gh release view torchrift-database --json assets --jq '[.assets[].name] | sort | last // ""')
          [ -z "$newest" ] || gh release download torchrift-database --pattern "$newest" --output torchrift.db
      - name: Fuzz
        run: >
          ./torchrift fuzz --time 5h --python nightly/bin/python --fail-on-new
          --markdown "$GITHUB_STEP_SUMMARY" --junit night.xml
      # Under a new name, so that a failed upload loses only this night. The last five stay.
      - name: Keep the database
        if: always() && steps.fetch.outcome == 'success'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          name=$(date -u +%Y%m%dT%H%M%S)-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT.db
          sqlite3 torchrift.db "VACUUM INTO '$name'"
          gh release upload torchrift-database "$name"
          gh release view torchrift-database --json assets --jq '[.assets[].name] | sort | .[:-5][]' |
            xargs -r -n 1 gh release delete-asset torchrift-database --yes
      - if: always()
        run: ./torchrift dashboard --export site
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: dashboard
          path: |
            site
            night.xml
