# Save as .github/workflows/gate.yml, with the address of docket's repository in DOCKET_REPOSITORY.
name: gate
on: pull_request
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: cargo install --locked --no-default-features --git "${{ vars.DOCKET_REPOSITORY }}" docket
      - run: docket compare "origin/$GITHUB_BASE_REF:solver.c" solver.c --markdown "$GITHUB_STEP_SUMMARY"
