//! Small inputs that ask for much work or depth, under a cap on memory and CPU time.

mod needs_archivers {
    use std::process::{Command, Stdio};

    use crate::support::{Run, Scratch};

    /// The cap kills a run that runs away, which fails the test. It does not measure speed.
    #[track_caller]
    fn capped(scratch: &Scratch, args: &str) -> Run {
        scratch.sh("mkdir -p tmp");
        let run = Run::of(
            Command::new("prlimit")
                .args(["--data=1500000000", "--cpu=120"])
                .arg(env!("CARGO_BIN_EXE_rocmkit"))
                .args(args.split(' '))
                .current_dir(scratch.path(""))
                .env("TMPDIR", scratch.path("tmp"))
                .env("RAYON_NUM_THREADS", "2")
                .stdin(Stdio::null()),
        );
        scratch.sh("rmdir tmp");
        run
    }

    #[track_caller]
    fn refused(scratch: &Scratch, args: &str, error: &str) {
        let run = capped(scratch, args);
        assert!(run.code == 2 && run.stderr.contains(error), "{args}: {run}");
    }

    /// `repeat N FILE` packs a tar's members N times over, as zstd frames follow one another.
    const REPEAT: &str = r#"repeat() {
        head -c -1024 "$2" | zstd -q > part
        for _ in $(seq "$1"); do cat part; done
        head -c 1024 /dev/zero | zstd -q
    }"#;

    #[test]
    #[ignore = "needs tar, zip, zstd and prlimit"]
    fn archive_bombs() {
        let scratch = Scratch::new();
        scratch.sh(&format!(
            r#"{REPEAT}
            truncate -s 1T big; tar -cf - big | head -c 100000 | zstd -qo size.tar.zst
            printf 'hsqs' > big; truncate -s 2G big; tar -cf - big | head -c 100000 | zstd -qo zip.tar.zst
            mkdir .info; truncate -s 60M .info/version; tar -b1 -cf t .info/version; repeat 60 t > texts.tar.zst
            ln -s "$(printf %04000d 0)" link; tar -b1 --hard-dereference -cf t $(yes link | head -1000); repeat 500 t > links.tar.zst
            echo x > 0; for n in $(seq 50); do zip -q $n.zip $((n - 1))*; done"#
        ));
        for (name, error) in [
            (
                "size.tar.zst",
                "size.tar.zst: it unpacks to more than 4 GiB",
            ),
            (
                "zip.tar.zst",
                "zip.tar.zst/big: it would have to be held in memory",
            ),
            (
                "texts.tar.zst",
                "texts.tar.zst: listing it takes more than 512 MiB",
            ),
            (
                "links.tar.zst",
                "links.tar.zst: listing it takes more than 512 MiB",
            ),
            ("50.zip", "archives are nested more than 8 deep"),
        ] {
            refused(&scratch, &format!("check {name} --gpu gfx942"), error);
        }
    }

    #[test]
    #[ignore = "needs prlimit"]
    fn deep_or_endless_text_is_refused() {
        let scratch = Scratch::new();
        let deep = "[".repeat(100_000);
        let list = |n| format!("[lists.a{}]\nfrom = 'a{n}'\nenv = 'A{n}'\n", n + 1);
        let chain: String = (0..10_000).map(list).collect();
        scratch
            .write("deep.json", &deep)
            .write("deep.toml", format!("a = {deep}"))
            .write(
                "chain.toml",
                format!("lists.a0.targets = 'gfx942'\n{chain}"),
            )
            .write("image/oci-layout", "{}")
            .write("image/index.json", r#"{"config": {"digest": "s:c"}}"#)
            .write("image/blobs/s/c", &deep);
        for (args, error) in [
            (
                "doctor --machine deep.json",
                "deep.json: it is not a valid snapshot: recursion",
            ),
            ("doctor --machine /dev/zero", "/dev/zero: it is larger than"),
            ("targets --config deep.toml", "deep.toml:1: "),
            ("targets --config chain.toml", "more than 256 lists"),
            ("targets --config /dev/zero", "/dev/zero: it is larger than"),
            ("inspect image", "blobs/s/c is malformed: recursion"),
        ] {
            refused(&scratch, args, error);
        }
    }

    #[test]
    #[ignore = "needs prlimit"]
    fn deeply_nested_source_is_linted() {
        const DEPTH: usize = 50_000;
        let nest = |open: &str, inner: &str, close: &str| {
            [&open.repeat(DEPTH), inner, &close.repeat(DEPTH)].concat()
        };
        let doubling = |n| format!("#define M{} M{n} M{n}\n", n + 1);
        let macros: String = (0..DEPTH).map(doubling).collect();
        for text in [
            format!("#if {}\n#endif", nest("(", "1", ")")),
            format!("#if {}\n#endif", nest("1 ? ", "1", " : 1")),
            nest("#if A\n", "", "#endif\n"),
            format!("void f() {}", nest("{", "", "}")),
            format!("{} a;", nest("A<", "1", ">")),
            format!("#define M0 1\n{macros}#if M{DEPTH}\n#endif"),
        ] {
            let scratch = Scratch::new();
            scratch.write("a.hip", format!("{text}\nconstexpr int n = warpSize;\n"));
            let run = capped(&scratch, "lint --json");
            assert_eq!(run.codes(), ["warp-size-constant"], "{}", &text[..20]);
        }
    }
}
