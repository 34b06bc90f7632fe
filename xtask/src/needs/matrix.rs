//! What the matrix tests need.

use super::{Need, cached};
use crate::install;

pub(super) const NEEDS: &[Need] = &[Need {
    name: "python_lint",
    probe: |_| cached(&["python-lint/bin/ruff", "python-lint/bin/mypy"]),
    install: |sh| install::venv(sh, "python-lint", &["ruff==0.17.8", "mypy==2.5.0"]).map(drop),
}];
