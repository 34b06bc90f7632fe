# Steps that dist puts into the release workflow, before its own build.
- name: Build the binary and the wheel for glibc 2.17
  run: cargo xtask wheel --no-test --export "$GITHUB_ENV"
- name: Add the wheel to the release
  uses: actions/upload-artifact@v4
  with:
    name: artifacts-wheel
    path: target/wheels/*.whl
