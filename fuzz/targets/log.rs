//! Error logs, up to their explanation.

#![no_main]

use std::sync::LazyLock;

use rocmkit_compat::Machine;
use rocmkit_explain::Log;
use rocmkit_fuzz::{assert_printable, most_lines, utf16};

static MACHINE: LazyLock<Machine> = LazyLock::new(|| rocmkit_fuzz::machine("gfx1032", "6.4"));

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(log) = Log::read(data) else {
        return;
    };
    let findings = log.explain(&Machine::default());
    assert_printable(&findings, most_lines(data));
    assert_printable(&log.explain(&MACHINE), most_lines(data));

    if let Ok(text) = str::from_utf8(data) {
        let saved = Log::read(&utf16(text)[..]).unwrap();
        let causes = |findings: &[rocmkit_compat::Finding]| {
            Vec::from_iter(findings.iter().map(|it| (it.code(), it.line())))
        };
        assert_eq!(
            causes(&saved.explain(&Machine::default())),
            causes(&findings)
        );
    }
});
