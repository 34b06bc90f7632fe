//! HIP source and build files. The input is linted under one name of each syntax at once, and
//! what follows a form feed is the header `a.h`.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use rocmkit_lint::Linter;

const OTHER_NAMES: [&str; 7] = [
    "CMakeLists.txt",
    "CMakePresets.json",
    "Dockerfile",
    "Makefile",
    "build.sh",
    "ci.yml",
    "setup.py",
];

static TREE: LazyLock<PathBuf> = LazyLock::new(|| {
    let tree = rocmkit_fuzz::scratch();
    fs::write(tree.join("a.hip"), "").unwrap();
    for name in OTHER_NAMES {
        fs::hard_link(tree.join("a.hip"), tree.join(name)).unwrap();
    }
    tree
});

libfuzzer_sys::fuzz_target!(init: rocmkit_fuzz::use_one_thread(), |data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == 0x0c);
    for name in ["a.hip", "a.h"] {
        fs::write(TREE.join(name), parts.next().unwrap_or_default()).unwrap();
    }
    let report = Linter::new().run(&*TREE).unwrap();
    rocmkit_fuzz::assert_printable(report.findings(), rocmkit_fuzz::most_lines(data));
});
