use super::*;

/// A committed workspace: `cli` uses `mid`, which uses `base`; `apart` uses nothing.
fn workspace(version: &str) -> (Shell, xshell::TempDir) {
    let sh = Shell::new().unwrap();
    let folder = sh.create_temp_dir().unwrap();
    sh.change_dir(folder.path());
    let mut root = "[workspace]\nresolver = '3'\nmembers = ['cli', 'mid', 'base', 'apart']\n[workspace.dependencies]\n".to_owned();
    for (name, file, uses) in [
        ("cli", "main", "mid.workspace = true"),
        ("mid", "lib", "base.workspace = true"),
        ("base", "lib", ""),
        ("apart", "lib", "[dev-dependencies]\nbase.path = '../base'"),
    ] {
        root += &format!("{name} = {{ path = '{name}', version = '{version}' }}\n");
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '{version}'\nedition = '2024'\n[dependencies]\n{uses}\n"
        );
        sh.write_file(format!("{name}/Cargo.toml"), manifest)
            .unwrap();
        sh.write_file(format!("{name}/src/{file}.rs"), "pub fn main() {}\n")
            .unwrap();
    }
    sh.write_file("Cargo.toml", root).unwrap();
    sh.write_file(api::SAVED, "").unwrap();
    sh.write_file(".gitignore", "target\n").unwrap();
    cmd!(sh, "cargo generate-lockfile --quiet --offline")
        .run()
        .unwrap();
    cmd!(sh, "git init --quiet").run().unwrap();
    cmd!(sh, "git config user.name test").run().unwrap();
    cmd!(sh, "git config user.email test@example.invalid")
        .run()
        .unwrap();
    commit(&sh);
    (sh, folder)
}

fn commit(sh: &Shell) {
    cmd!(sh, "git add --all").run().unwrap();
    cmd!(sh, "git commit --quiet -m change").run().unwrap();
}

fn release(sh: &Shell, name: &str, level: Level, dry_run: bool) -> Result<()> {
    run(
        sh,
        &Args {
            name: name.to_owned(),
            level,
            dry_run,
        },
    )
}

mod needs_git {
    use super::*;

    /// Cargo's rule: the leftmost number that is not zero marks a breaking release.
    #[test]
    #[ignore = "needs git"]
    fn only_a_breaking_release_is_followed() {
        for (version, level, expected) in [
            ("0.3.1", Level::Patch, "base 0.3.1 -> 0.3.2"),
            ("1.3.1", Level::Patch, "base 1.3.1 -> 1.3.2"),
            ("1.3.1", Level::Minor, "base 1.3.1 -> 1.4.0"),
            (
                "0.3.1",
                Level::Minor,
                "base 0.3.1 -> 0.4.0; mid 0.3.1 -> 0.4.0, to follow base; cli 0.3.1 -> 0.3.2, to follow mid",
            ),
            (
                "1.3.1",
                Level::Major,
                "base 1.3.1 -> 2.0.0; mid 1.3.1 -> 2.0.0, to follow base; cli 1.3.1 -> 1.3.2, to follow mid",
            ),
        ] {
            let (sh, _folder) = workspace(version);
            let packages = packages::published(&sh).unwrap();
            let steps = plan::plan(&packages, packages::find(&packages, "base").unwrap(), level);
            let lines: Vec<_> = steps.iter().map(Step::to_string).collect();
            assert_eq!(lines.join("; "), expected);
        }
    }

    #[test]
    #[ignore = "needs git"]
    fn a_dry_run_or_a_refusal_changes_nothing() {
        let (sh, _folder) = workspace("0.1.0");
        cmd!(sh, "git tag base-v0.1.0").run().unwrap();
        cmd!(sh, "git tag mid-v0.2.0").run().unwrap();
        let state = || {
            cmd!(sh, "git log --oneline --decorate").read().unwrap()
                + &cmd!(sh, "git diff").read().unwrap()
        };
        let before = state();
        let refusal = |name, level| release(&sh, name, level, false).unwrap_err().to_string();

        release(&sh, "base", Level::Minor, true).unwrap();
        assert!(refusal("bass", Level::Patch).contains("no published crate is named `bass`"));
        assert!(refusal("base", Level::First).contains("released before"));
        assert!(refusal("base", Level::Minor).contains("mid-v0.2.0 exists"));
        sh.write_file("notes", "").unwrap();
        assert!(refusal("base", Level::Patch).contains("commit these changes first"));
        assert_eq!(state(), before);
    }

    #[test]
    #[ignore = "needs git"]
    fn only_a_breaking_release_may_lose_an_item() {
        let (sh, _folder) = workspace("0.1.0");
        let saved = "apart::main | fn()\nbase::gone | fn()\n";
        sh.write_file(api::SAVED, saved).unwrap();
        let packages = packages::published(&sh).unwrap();
        let base = packages::find(&packages, "base").unwrap();
        let next_api = |level| check(&sh, &plan::plan(&packages, base, level));

        let refusal = next_api(Level::Patch).unwrap_err().to_string();
        assert!(refusal.contains("base::gone is gone"), "{refusal}");
        let next = next_api(Level::Minor).unwrap().to_string();
        assert_eq!(
            next.split_once('\n').unwrap().1,
            "apart::main | fn()\nbase::main | fn()\nmid::main | fn()\n"
        );
    }
}

mod needs_release_tools {
    use super::*;

    #[test]
    #[ignore = "builds cargo-release"]
    fn a_removed_function_needs_a_breaking_release() {
        let (sh, _folder) = workspace("0.1.0");
        let tags = || cmd!(sh, "git tag --points-at HEAD").read().unwrap();
        release(&sh, "base", Level::First, false).unwrap();
        assert_eq!(tags(), "base-v0.1.0");

        sh.write_file("base/src/lib.rs", "pub fn main() {}\npub fn more() {}\n")
            .unwrap();
        commit(&sh);
        release(&sh, "base", Level::Patch, false).unwrap();
        assert_eq!(tags(), "base-v0.1.1");

        sh.write_file("base/src/lib.rs", "pub fn main() {}\n")
            .unwrap();
        commit(&sh);
        let refusal = release(&sh, "base", Level::Patch, false).unwrap_err();
        assert!(
            refusal.to_string().contains("cannot be released as 0.1.2"),
            "{refusal}"
        );
        assert_eq!(tags(), "");

        release(&sh, "base", Level::Minor, false).unwrap();
        assert_eq!(tags(), "base-v0.2.0\ncli-v0.1.1\nmid-v0.2.0");
        cmd!(sh, "cargo check --quiet --locked --offline")
            .run()
            .unwrap();
        assert_eq!(cmd!(sh, "git status --porcelain").read().unwrap(), "");
        let packages = packages::published(&sh).unwrap();
        assert_eq!(
            packages::find(&packages, "apart").unwrap().tag(),
            "apart-v0.1.0"
        );
    }
}
