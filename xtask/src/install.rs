//! Installs tools by package name, through the ordinary clients.

use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result};
use xshell::{Cmd, Shell, cmd};

/// `apt-get`, through sudo unless this is root.
fn apt_get(sh: &Shell) -> Result<Cmd<'_>> {
    testkit::which("apt-get")
        .context("installing needs apt-get (Debian 12); see CONTRIBUTING.md")?;
    let root = cmd!(sh, "id -u").quiet().read()? == "0";
    let env = if root {
        cmd!(sh, "env")
    } else {
        cmd!(sh, "sudo env")
    };
    Ok(env.args([
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-qq",
        "-o",
        "DPkg::Lock::Timeout=300",
    ]))
}

/// Refreshes apt's package lists, once a run.
pub(crate) fn apt_update(sh: &Shell) -> Result<()> {
    static UPDATED: Once = Once::new();
    let update = apt_get(sh)?.arg("update");
    // An unrelated source that is down fails the update; the install says if a list is missing.
    UPDATED.call_once(|| drop(update.run()));
    Ok(())
}

/// Installs the Debian packages that are not installed yet.
pub(crate) fn apt(sh: &Shell, packages: &[&str]) -> Result<()> {
    let installed = |package: &&str| {
        let query =
            cmd!(sh, "dpkg-query --show").args(["--showformat=${db:Status-Status}", package]);
        query
            .quiet()
            .ignore_stderr()
            .read()
            .is_ok_and(|status| status == "installed")
    };
    if !packages.iter().all(installed) {
        apt_update(sh)?;
        let install = apt_get(sh)?.args(["install", "--yes", "--no-install-recommends"]);
        install.args(packages).ignore_stdout().run()?;
    }
    Ok(())
}

/// Unpacks Debian packages (`name=version`) into `dir`, without installing them.
pub(crate) fn apt_unpack(sh: &Shell, dir: &Path, specs: &[&str]) -> Result<()> {
    apt_update(sh)?;
    let downloads = sh.create_temp_dir()?;
    let _cwd = sh.push_dir(downloads.path());
    cmd!(
        sh,
        "apt-get -qq -o APT::Sandbox::User=root download {specs...}"
    )
    .run()?;
    extract(sh, downloads.path(), dir).map(drop)
}

/// Unpacks packages of other suites into `dir`, with all that they depend on, and returns their files' names.
/// apt gets lists of its own, from the mirror that this machine uses.
pub(crate) fn apt_unpack_suites(
    sh: &Shell,
    dir: &Path,
    suites: &[&str],
    packages: &[&str],
) -> Result<Vec<String>> {
    apt_update(sh)?;
    let mirrors = cmd!(
        sh,
        "apt-get indextargets --format '$(REPO_URI)' 'Label: Debian'"
    )
    .read()?;
    let mirror = mirrors.lines().next().context("apt has no Debian mirror")?;
    let state = sh.create_temp_dir()?;
    let _cwd = sh.push_dir(state.path());
    let keys = "/usr/share/keyrings/debian-archive-keyring.gpg";
    let line = |suite| format!("deb [signed-by={keys}] {mirror} {suite} main\n");
    sh.write_file("sources.list", suites.iter().map(line).collect::<String>())?;
    sh.write_file("status", "")?;
    sh.create_dir("lists/partial")?;
    sh.create_dir("archives/partial")?;
    let options = [
        ("Etc::SourceList", "sources.list"),
        ("Etc::SourceParts", "archives/partial"),
        ("State::Lists", "lists"),
        ("State::Status", "status"),
        ("Cache", ""),
    ]
    .map(|(name, path)| format!("-oDir::{name}={}", state.path().join(path).display()));
    let apt = || {
        cmd!(
            sh,
            "apt-get -qq -oAPT::Sandbox::User=root -oDebug::NoLocking=1"
        )
        .args(&options)
    };
    apt().arg("update").run()?;
    let download = [
        "install",
        "--yes",
        "--download-only",
        "--no-install-recommends",
    ];
    apt()
        .args(download)
        .args(["-t", suites[0]])
        .args(packages)
        .run()?;
    extract(sh, &state.path().join("archives"), dir)
}

/// Unpacks the packages in a folder, and returns their files' names.
fn extract(sh: &Shell, downloads: &Path, dir: &Path) -> Result<Vec<String>> {
    sh.create_dir(dir)?;
    let mut names = Vec::new();
    for deb in sh.read_dir(downloads)? {
        if deb.extension().is_some_and(|it| it == "deb") {
            cmd!(sh, "dpkg-deb --extract {deb} {dir}").quiet().run()?;
            names.extend(deb.file_name().map(|it| it.to_string_lossy().into_owned()));
        }
    }
    Ok(names)
}

/// Creates the Python environment `cache/<name>` with these requirements, and returns its root.
pub(crate) fn venv(sh: &Shell, name: &str, requirements: &[&str]) -> Result<PathBuf> {
    let dir = testkit::cache().join(name);
    let pip = dir.join("bin/pip");
    if !pip.is_file() {
        if cmd!(sh, "python3 -c 'import ensurepip'")
            .quiet()
            .ignore_stderr()
            .run()
            .is_err()
        {
            apt(sh, &["python3-venv"])?;
        }
        cmd!(sh, "python3 -m venv {dir}").run()?;
    }
    if !requirements.is_empty() {
        cmd!(sh, "{pip} install --quiet {requirements...}").run()?;
    }
    Ok(dir)
}

/// `micromamba create` from conda-forge alone; the caller adds the prefix and the packages.
pub(crate) fn micromamba(sh: &Shell) -> Result<Cmd<'_>> {
    let program = testkit::which("micromamba")
        .context("conda-forge's packages need micromamba on PATH; see CONTRIBUTING.md")?;
    Ok(cmd!(
        sh,
        "{program} create --yes --quiet --override-channels -c conda-forge"
    ))
}

/// Creates the conda-forge environment `cache/<name>`, and returns its root.
/// `args` are package specs, and flags such as `--no-deps`.
pub(crate) fn conda(sh: &Shell, name: &str, args: &[&str]) -> Result<PathBuf> {
    let dir = testkit::cache().join(name);
    micromamba(sh)?.arg("--prefix").arg(&dir).args(args).run()?;
    Ok(dir)
}

/// Builds a program from crates.io into `cache/<name>`, and returns the folder that holds it.
/// It is left unoptimised: these tools take far longer to compile than to run.
pub(crate) fn cargo_tool(sh: &Shell, name: &str, version: &str) -> Result<PathBuf> {
    let root = testkit::cache().join(name);
    cmd!(
        sh,
        "cargo install --locked --debug --config profile.dev.debug=false --root {root} {name}@{version}"
    )
    .run()?;
    Ok(root.join("bin"))
}

/// Puts a folder first on the shell's `PATH`.
pub(crate) fn add_to_path(sh: &Shell, folder: PathBuf) -> Result<()> {
    let path = sh.var_os("PATH").unwrap_or_default();
    let folders = [folder].into_iter().chain(std::env::split_paths(&path));
    sh.set_var("PATH", std::env::join_paths(folders)?);
    Ok(())
}
