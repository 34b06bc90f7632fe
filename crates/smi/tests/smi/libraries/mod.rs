//! The vendor backends, each test in a process of its own with a hand-made tree as its `/sys`.

use std::env;
use std::path::{Path, PathBuf};

use rocmkit_smi::{BackendKind, Options, Smi, Variables};
use testkit::sysfs::{Gpu, mounted};

/// Names the tree, in the process that has it mounted.
const TREE: &str = "ROCMKIT_TEST_TREE";

/// Declares a test whose body runs with `$gpus` as the machine, and with the tree's path as `$root`.
macro_rules! mounted_test {
    ($needs:literal, fn $name:ident($root:pat = $gpus:expr) $body:block) => {
        #[test]
        #[ignore = $needs]
        fn $name() {
            if let Some($root) = crate::libraries::tree(concat!(module_path!(), "::", stringify!($name)), &$gpus) $body
        }
    };
}

mod needs_namespace {
    mod needs_amd_smi_headers;
    mod needs_rocm_smi;
}

/// In the test's own process, runs the test again inside the namespace and gives `None`.
fn tree(test: &str, gpus: &[Gpu]) -> Option<PathBuf> {
    if let Some(root) = env::var_os(TREE) {
        return Some(root.into());
    }
    let root = crate::machine(gpus);
    let name = test.split_once("::").unwrap().1;
    let mut command = mounted(root.path(), env::current_exe().unwrap());
    let output = command
        .args(["--exact", name, "--ignored"])
        .env(TREE, root.path())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && printed.contains("1 passed"),
        "{}\n{printed}",
        output.status
    );
    assert!(!printed.contains("chatter"), "{printed}");
    None
}

fn from(folder: &Path) -> Options {
    Smi::options()
        .library_folder(folder)
        .variables(Variables::default())
        .quiet(true)
}

fn sysfs() -> Smi {
    Smi::options()
        .backend(BackendKind::Sysfs)
        .variables(Variables::default())
        .open()
        .unwrap()
}
