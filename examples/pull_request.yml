# A GitHub Actions workflow for a fork of PyTorch, or of a package that is laid over one.
# It tests a pull request's Python changes on an installed wheel, so nothing is built.
name: torchrift
on:
  pull_request:
    paths: ["torch/**.py"]
permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          path: change
          fetch-depth: 2 # the merge commit, and the branch that it goes into
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.TORCHRIFT_REPOSITORY }}
          path: torchrift
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the base, and the base with this change
        env:
          NIGHTLY_INDEX: ${{ vars.NIGHTLY_INDEX }} # wheels of the branch that it goes into
        run: |
          for side in base pr; do
            python -m venv "$side"
            "$side/bin/pip" install --pre torch numpy --index-url "$NIGHTLY_INDEX"
          done
          git -C change diff HEAD^1 HEAD -- 'torch/*.py' |
            patch -p1 -d pr/lib/python3.13/site-packages
      - name: Fuzz what has changed
        run: >
          torchrift/torchrift fuzz --time 20m --python pr/bin/python --base base/bin/python
          --fail-on-new --markdown "$GITHUB_STEP_SUMMARY"
