# Copy to .github/workflows/. The job tests, waits for a person in Waypost, and then publishes.
name: Release

on:
  workflow_dispatch:
    inputs:
      summary:
        description: What this release holds
        required: true

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    # Silence is never consent: if nobody answers in time, the job fails and nothing is published.
    timeout-minutes: 120
    env:
      WAYPOST_URL: ${{ vars.WAYPOST_URL }}
      WAYPOST_PROJECT: ${{ vars.WAYPOST_PROJECT }}
      WAYPOST_AGENT: github-actions
      # Lets the reviewer read the diff. Remove it to keep file contents on the runner.
      WAYPOST_SHARE_FILES: '1'
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Waypost
        env:
          # The address of a tarball from `npm pack`, or a git URL.
          PACKAGE: ${{ vars.WAYPOST_PACKAGE }}
        # npm 12 takes neither unless it is allowed to.
        run: npm install --global --allow-remote=root --allow-git=root "$PACKAGE"
      - name: Test, wait for approval, publish
        env:
          WAYPOST_TOKEN: ${{ secrets.WAYPOST_TOKEN }}
          SUMMARY: ${{ inputs.summary }}
        run: |
          status=0
          waypost run release "$SUMMARY" --streaming || status=$?
          # 3 means that the run is still paused: one wait lasts ten minutes.
          while [ "$status" = 3 ]; do
            status=0
            waypost resume last || status=$?
          done
          exit "$status"
      # The runner's disk goes with the job, so nothing may be left for the background sender.
      - name: Send what is left
        if: always()
        env:
          WAYPOST_TOKEN: ${{ secrets.WAYPOST_TOKEN }}
        run: waypost sync
