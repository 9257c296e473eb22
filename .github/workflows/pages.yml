# Publishes main. In a fork, enable Actions first, and set Settings > Pages > Source to "GitHub Actions".
name: Pages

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
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: lts/*
      - run: rustup update stable
      - name: Keep the tools that cargo xtask fetches
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/regscope
            ~/.cache/trunk
          key: tools-${{ runner.os }}-${{ hashFiles('Cargo.toml', 'xtask/src/tools.rs') }}
          restore-keys: tools-${{ runner.os }}-
      - run: cargo xtask dist
      - uses: actions/upload-pages-artifact@v4
        with:
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.publish.outputs.page_url }}
    steps:
      - id: publish
        uses: actions/deploy-pages@v4
