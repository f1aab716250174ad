# Pushing a tag such as v1.2.3 publishes the image and moves v1.
# The repository variable IMAGE names the image, in lower case, in GitHub's container registry.
name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency: release

env:
  IMAGE: ${{ vars.IMAGE }}

jobs:
  ci:
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  image:
    needs: ci
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write # to push the image
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build, and check the version and the browser
        run: |
          tag="${IMAGE:?Set the repository variable IMAGE}:$GITHUB_REF_NAME-$ARCH"
          docker build --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" -t "$tag" .
          docker run --rm "$tag" --version | grep -Fw "${GITHUB_REF_NAME#v}"
          docker run --rm -v "$PWD:/work" "$tag" ci -s deskcert/scaffold/suite
      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$IMAGE:$GITHUB_REF_NAME-$ARCH"

  publish:
    needs: image
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # to move the tag
      packages: write # to join the two images
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Publish one image for both architectures
        run: |
          version="$IMAGE:$GITHUB_REF_NAME"
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create -t "$version" -t "${version%.*.*}" "$version-amd64" "$version-arm64"
          # Users pull without logging in, so the tag must not move while the image is private.
          docker logout "${IMAGE%%/*}"
          docker pull "$version"
      - name: Move the major tag to a commit that pulls the image instead of building it
        run: |
          sed -i "s|^  image: Dockerfile$|  image: docker://$IMAGE:$GITHUB_REF_NAME|" action.yml
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m "Use the published image of $GITHUB_REF_NAME" action.yml
          gh auth setup-git
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
