self-hosted-runner:
  labels: [amd-gpu]
paths:
  # dist writes this one, and leaves some of its own variables unquoted.
  .github/workflows/rocmkit-v-release.yml:
    ignore: ["SC2086:info", "SC2129:style"]
