# Copy to .github/workflows/, and make "Approved in Waypost" a required check of the branch.
name: Verify

# The workflow comes from the target branch, so a pull request cannot change its own check. That is
# safe only while no step runs anything from the pull request.
on:
  pull_request_target:

permissions:
  contents: read

jobs:
  verify:
    name: Approved in Waypost
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      # Before the checkout, so that no .npmrc of the pull request chooses what is installed.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Waypost
        env:
          # The address of a tarball from `npm pack`, or a git URL.
          PACKAGE: ${{ vars.WAYPOST_PACKAGE }}
        # npm 12 takes neither unless it is allowed to.
        run: npm install --global --allow-remote=root --allow-git=root "$PACKAGE"
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      # It adds its summary to the job's.
      - name: Compare the commit with what people approved
        env:
          WAYPOST_URL: ${{ vars.WAYPOST_URL }}
          WAYPOST_PROJECT: ${{ vars.WAYPOST_PROJECT }}
          WAYPOST_TOKEN: ${{ secrets.WAYPOST_TOKEN }}
        run: waypost verify --strict --base "origin/$GITHUB_BASE_REF"
