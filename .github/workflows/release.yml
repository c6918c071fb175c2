name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    environment: maven-central
    steps:
      - uses: actions/checkout@v5
        with:
          # The last release is built from history.
          fetch-depth: 0
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          server-id: central
          server-username: CENTRAL_USERNAME
          server-password: CENTRAL_PASSWORD
      - name: Check that the tag names the version
        run: grep -qxF "  <version>${GITHUB_REF_NAME#v}</version>" pom.xml
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - name: Sign and upload
        run: >-
          mvn --batch-mode --no-transfer-progress -Prelease,publish -DskipTests
          --projects bom,starter-test --also-make clean deploy
        env:
          CENTRAL_USERNAME: ${{ secrets.CENTRAL_USERNAME }}
          CENTRAL_PASSWORD: ${{ secrets.CENTRAL_PASSWORD }}
          MAVEN_GPG_KEY: ${{ secrets.GPG_KEY }}
          MAVEN_GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
