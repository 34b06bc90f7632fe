//! `rocmkit completions` and `rocmkit man-pages`.

use std::fs;

use crate::support::{Scratch, rocmkit};

#[test]
fn bash_completes_a_flag() {
    let scratch = Scratch::new();
    scratch.write("script", rocmkit(["completions", "bash"]).stdout).sh(
        "bash -c '. ./script; COMP_WORDS=(rocmkit check --exp); COMP_CWORD=2; _rocmkit rocmkit --exp check; echo $COMPREPLY' > reply",
    );
    assert_eq!(
        fs::read_to_string(scratch.path("reply")).unwrap(),
        "--expect\n"
    );
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("man-pages man/man1").code, 0);
    let page = fs::read_to_string(scratch.path("man/man1/rocmkit-check.1")).unwrap();
    assert!(
        page.contains(".SH SYNOPSIS") && page.contains(r"\-\-gpu"),
        "{page}"
    );

    let run = scratch.write("file", "").run("man-pages file/man1");
    assert!(run.code == 2 && run.stderr.contains("file/man1"), "{run}");
}
