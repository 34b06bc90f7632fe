//! Holds the repository's Python, its module's stubs too, to ruff and mypy.

mod needs_python_lint {
    use std::fs;
    use std::path::{Path, PathBuf};
    use std::process::Command;

    /// Files under `fixtures` are inputs of tests, and may be wrong on purpose.
    fn scripts(folder: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let (path, name) = (entry.path(), entry.file_name().into_string().unwrap());
            if !entry.file_type().unwrap().is_dir() {
                found.extend((name.ends_with(".py") || name.ends_with(".pyi")).then_some(path));
            } else if !name.starts_with('.') && !matches!(&*name, "target" | "fixtures") {
                found.extend(scripts(&path));
            }
        }
        found
    }

    #[test]
    #[ignore = "needs ruff and mypy"]
    fn python_is_clean() {
        let scripts = scripts(testkit::root());
        assert!(
            scripts
                .iter()
                .any(|path| path.ends_with("benches/triton/matmul.py"))
        );
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python-lint");
        let tools = [
            ("ruff", &["check", "--config"][..]),
            ("ruff", &["format", "--diff", "--config"]),
            ("mypy", &["--config-file"]),
        ];
        for (tool, arguments) in tools {
            let output = Command::new(testkit::cache().join("python-lint/bin").join(tool))
                .current_dir(testkit::root().join("benches/triton"))
                .args(arguments)
                .args(["pyproject.toml", "--cache-dir"])
                .arg(cache.join(tool))
                .args(&scripts)
                .output()
                .unwrap();
            let text = [output.stdout, output.stderr].concat();
            assert!(
                output.status.success(),
                "{tool}:\n{}",
                String::from_utf8_lossy(&text)
            );
        }
    }
}
