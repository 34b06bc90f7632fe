use super::*;

const FILE: &str = r#"
version = 1
rocm = "7.2"

[lists.release]
targets = ["gfx906", "gfx90a", "gfx942", "gfx120X-all"]
env = "GPU_TARGETS"
needs = "rocblas"

[lists.attention]
from = "release"
env = ["ATTENTION_TARGETS"]
allow = "gfx906;gfx942;gfx950"
"#;

#[test]
fn a_list_takes_over_from_another() {
    for text in [
        FILE.to_owned(),
        format!("\u{feff}{}", FILE.replace('\n', "\r\n")),
    ] {
        let config = Config::parse(&text).unwrap();
        let summary =
            |it: &NamedList| format!("{} {} {}", it.name(), it.line(), it.filtered().kept());
        assert_eq!(
            Vec::from_iter(config.lists().iter().map(summary)),
            [
                "release 5 gfx90a;gfx942;gfx1200;gfx1201",
                "attention 10 gfx942"
            ]
        );
        assert_eq!(config.default_list(), None);
    }
}

#[test]
fn the_nearest_variable_that_is_not_blank_overrides() {
    let config = Config::parse(FILE).unwrap();
    let list = config.list("attention").unwrap();
    let source = |own: &'static str, inherited: &'static str| {
        list.source(|name| {
            Some(
                if name == "GPU_TARGETS" {
                    inherited
                } else {
                    own
                }
                .to_owned(),
            )
        })
    };
    assert_eq!(
        source("gfx950", "gfx942"),
        ("gfx950".into(), Some("ATTENTION_TARGETS"))
    );
    assert_eq!(
        source(" ", "gfx942"),
        ("gfx942".into(), Some("GPU_TARGETS"))
    );
    assert_eq!(
        source("", ""),
        ("gfx906;gfx90a;gfx942;gfx120X-all".into(), None)
    );
}

#[test]
fn errors_point_at_their_line() {
    for (text, line, says) in [
        (
            "[lists.a]\ntargets = [\n 'gfx90a',\n 'gfx924',\n]",
            4,
            "did you mean `gfx942`?",
        ),
        (
            "[lists.a]\ntargets = '''\ngfx1100\ngfx110\n'''",
            4,
            "`gfx110` is not",
        ),
        ("[lists.a]\ntargets =\u{a0}'gfx90a'", 2, "no-break space"),
        (
            "[lists.a]\ntargets = 'gfx90a'\nneed = 'mfma'",
            3,
            "did you mean `needs`?",
        ),
        (
            "[lists.a]\ntargets = 'gfx90a'\nneeds = ['mfam']",
            3,
            "did you mean `mfma`?",
        ),
        (
            "[lists.a]\ntargets = 'gfx90a'\nrocm = 7.10",
            3,
            "a string in quotes",
        ),
        (
            "[lists.a]\ntargets = 'gfx90a'\nenv = 'A=B'",
            3,
            "environment variable",
        ),
        ("[lists.a]\ntargets = []", 2, "names no target"),
        ("[lists.a]\ntargets = 'native'", 2, "`env`"),
        ("[lists.a]\nfrom = 'a'", 2, "not a list above this one"),
        ("\n[lists.a]\nenv = 'A'", 2, "either `targets` or `from`"),
        (
            "\n[lists.\"a\\n*/\"]\ntargets = 'gfx90a'",
            2,
            r"`a\n*/` is not a name",
        ),
        ("[lists]\na = 'gfx90a'", 2, "a table such as"),
        ("\n\n[lists.a\n", 3, "]"),
        ("rocm = '7.5'", 1, "there is no ROCm 7.5"),
        ("new-key = 1\nversion = 2", 2, "upgrade rocmkit"),
        ("version = '1'", 1, "version = 1"),
    ] {
        let error = Config::parse(text).unwrap_err();
        assert!(
            error.line() == line && error.message().contains(says),
            "{text}\n{error}"
        );
    }
}
