# Publishes `attnlab site` to GitHub Pages. This workflow is checked with actionlint, but has not run.
name: site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install PyTorch without CUDA
        run: python -m pip install -c constraints.txt torch --index-url https://download.pytorch.org/whl/cpu --no-deps
      - run: python -m pip install -c constraints.txt .
      - name: Fetch the lessons' models
        run: attnlab fetch
        continue-on-error: true # a step without its model is left out, with a note
      - run: attnlab site public
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.publishing.outputs.page_url }}
    steps:
      - id: publishing
        uses: actions/deploy-pages@v5
