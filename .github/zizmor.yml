rules:
  unpinned-uses:
    config:
      policies:
        # GitHub's own actions and this one follow their major tag. Any other needs a commit hash.
        actions/*: ref-pin
        deskcert/action: ref-pin
        "*": hash-pin
  self-repository:
    # It asks for `uses: $/`, which actionlint 1.7.12 rejects.
    disable: true
