name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", command: .ci/run }
          - { os: windows-latest, python: "3.12", command: python start.py test }
          - { os: macos-latest, python: "3.13", command: python start.py test }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      FIVESTEPS_CHROMIUM: google-chrome # on the runner already
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.command }}

  # Shows early when a new release of an SDK breaks a lesson or its replay.
  newest-sdks:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install uv && uv sync --extra tests
      - run: uv pip install --upgrade anthropic duckdb google-genai openai vcrpy
      - run: uv run --no-sync fivesteps doctor
      - run: uv run --no-sync pytest
