name: CI

on:
  push:
    branches: [main]
  pull_request:

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: >-
          npm test -- --reporter=junit --reporter-outfile="$RUNNER_TEMP/junit.xml"
          --coverage --coverage-reporter=lcov --coverage-dir="$RUNNER_TEMP/coverage"
      - if: ${{ !cancelled() }}
        run: reviewos tests report "$RUNNER_TEMP/junit.xml"
      - if: ${{ !cancelled() }}
        run: reviewos coverage report "$RUNNER_TEMP/coverage/lcov.info"

  slow:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npm run test:slow -- --reporter=junit --reporter-outfile="$RUNNER_TEMP/junit.xml"
      - if: ${{ !cancelled() }}
        run: reviewos tests report "$RUNNER_TEMP/junit.xml"
