//! What the matrix tests need.

use super::Need;
use crate::install;

pub(super) const NEEDS: &[Need] = &[Need {
    name: "python_lint",
    probe: |_| {
        let bin = testkit::cache().join("python-lint/bin");
        bin.join("ruff").is_file() && bin.join("mypy").is_file()
    },
    install: |sh| install::venv(sh, "python-lint", &["ruff==0.17.8", "mypy==2.5.0"]).map(drop),
}];
