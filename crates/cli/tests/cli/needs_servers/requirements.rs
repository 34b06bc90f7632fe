//! `pypi:` and `-r`: what pip would pick, held to what pip does pick.

use testkit::servers::Server;

use super::{MACHINE, assert_error, picked};
use crate::site::Site;

/// `k` in several versions, of which only 2.0 has no code for the GPU.
fn versions() -> Site {
    let site = Site::new();
    for version in [
        "1.0",
        "1.10",
        "1.9",
        "2.0",
        "2.1+rocm10.0",
        "2.1+rocm7.0",
        "3.0rc1",
        "4.0",
        "5.0",
        "6.0",
    ] {
        site.library(
            "k",
            version,
            if version == "2.0" {
                "no-kernels.so"
            } else {
                "plain.so"
            },
            &[],
        );
    }
    site.pack();
    site.0.sh(r#"cd own/k; sed -i '/k-4.0/s/<a /<a data-yanked="" /; /k-5.0/s/<a /<a data-requires-python="\&lt;3" /' index.html
        mv k-6.0-py3-none-any.whl k-6.0-cp27-cp27mu-linux_x86_64.whl; sed -i s/6.0-py3-none-any/6.0-cp27-cp27mu-linux_x86_64/g index.html"#);
    site
}

#[test]
#[ignore = "needs servers"]
fn the_file_is_the_one_that_pip_downloads() {
    let site = versions();
    let server = site.nginx();
    let index = format!("--index-url {}", server.url("own"));
    for wanted in ["k", "K<2", "k==4.0", "k>=3.0a1", "k --pre", "k~=1.0,!=1.10"] {
        let (requirement, flag) = wanted.split_once(' ').unwrap_or((wanted, ""));
        let run = site.shell(
            &format!("rm -rf got; pip download -q -d got '{requirement}' {flag} {index}; ls got"),
            &[],
        );
        let ours = site.rocmkit(
            &format!("check pypi:{wanted} {index} {MACHINE} --json"),
            &[],
        );
        assert_eq!(
            picked(&ours) + "-py3-none-any.whl\n",
            run.stdout,
            "{wanted}"
        );
    }
    assert_error(
        &site.rocmkit(&format!("check pypi:k>7 {index} {MACHINE}"), &[]),
        "meets k>7",
    );
    assert_error(
        &site.rocmkit(&format!("check pypi:other {index} {MACHINE}"), &[]),
        "meets other",
    );
}

#[test]
#[ignore = "needs servers"]
fn gpu_dependencies_come_with_it_and_others_do_not() {
    let site = Site::new();
    site.library(
        "app",
        "1",
        "cpu.so",
        &[
            "numpy",
            "helper>=1",
            "plain",
            "absent",
            "torch; sys_platform == 'win32'",
        ],
    );
    site.library("helper", "1", "generic.so", &[]);
    site.library("plain", "1", "cpu.so", &[]);
    site.library("app", "0.9", "generic.so", &["plain", "helper<1"]);
    let mut extension = crate::site::fixture("cuda.so");
    let at = extension
        .windows(15)
        .position(|it| it == b"libcudart.so.12")
        .unwrap();
    extension[at..at + 15].copy_from_slice(b"libc10_cuda.so\0");
    site.wheel("own", "helper", "0.9", &[], &[("helper/_k.so", extension)]);
    site.pack();
    let server = Server::pypiserver(&site.0.path(""), &site.0.path("amd"));
    let check = |wanted: &str, gpu: &str| {
        site.rocmkit(&format!("check pypi:{wanted} --gpu {gpu} --rocm 10.2 --json -f own/app -f own/helper -f own/plain -i {}", server.url("simple")), &[])
    };
    let run = check("torch[device-gfx1100]<2.14", "gfx1100");
    assert_eq!(
        (&*picked(&run), &*run.verdict()),
        (
            "torch-2.13.0+rocm10.0.0 amd_torch_device_gfx1100-2.13.0+rocm10.0.0",
            "yes"
        )
    );
    for (wanted, gpu) in [
        ("torch", "gfx1100"),
        ("torch[device-gfx942]", "gfx1100"),
        ("torch[device-gfx1031]", "gfx1031"),
    ] {
        let run = check(wanted, gpu);
        assert_eq!(run.verdict(), "no missing-device-package", "{wanted}");
        assert_eq!(
            run.stderr.contains("no extra `device-gfx1031`"),
            gpu == "gfx1031"
        );
    }
    let run = check("app", "gfx1100");
    assert_eq!((&*picked(&run), &*run.verdict()), ("app-1 helper-1", "yes"));
    assert_eq!(check("app<1", "gfx1100").verdict(), "no cuda-build");
    assert_eq!(check("app", "gfx908").verdict(), "no no-code-for-target");
}

#[test]
#[ignore = "needs servers"]
fn the_index_is_the_one_of_the_users_settings() {
    let site = Site::new();
    for version in ["1", "2", "3", "4"] {
        site.wheel(version, "k", version, &[], &[]);
    }
    site.pack();
    let server = site.nginx();
    let [one, two, three, four] = ["1", "2", "3", "4"].map(|it| server.url(it));
    let picks = |variables: &[(&str, &str)], install: &str, version: &str| {
        let run = site.rocmkit(&format!("check pypi:k {MACHINE} --json"), variables);
        site.shell(
            &format!("rm -rf venv/lib/*/site-packages/k-*; {install} -q k"),
            variables,
        );
        assert_eq!(
            (picked(&run), site.installed()),
            (format!("k-{version}"), format!("k-{version}"))
        );
    };
    site.0.write(
        "home/.config/pip/pip.conf",
        format!("[global]\r\n; a comment\r\nIndex_URL: {one}\r\n\r\n"),
    );
    picks(&[], "pip install", "1");
    site.0.write(
        "venv/pip.conf",
        format!("[install]\nextra-index-url =\n    {two}\n    {three}\n"),
    );
    picks(&[], "pip install", "3");
    picks(&[("PIP_EXTRA_INDEX_URL", &two)], "pip install", "2");
    picks(&[("PIP_INDEX_URL", &four)], "pip install", "4");

    site.0.sh("echo 'uv = 0.12.0' >> venv/pyvenv.cfg");
    site.0.write(
        "pyproject.toml",
        format!("[[tool.uv.index]]\nurl = '{three}'\ndefault = true\n"),
    );
    picks(&[], "uv --no-cache pip install", "3");
    picks(
        &[("UV_INDEX", &format!("mine={two}"))],
        "uv --no-cache pip install",
        "2",
    );
    picks(
        &[
            ("UV_INDEX", &two),
            ("UV_INDEX_STRATEGY", "unsafe-best-match"),
        ],
        "uv --no-cache pip install",
        "3",
    );
}

/// The proxy answers in the place of whichever server pip names.
#[test]
#[ignore = "needs servers"]
fn with_no_settings_it_is_the_one_that_pip_itself_asks() {
    let (site, proxy) = (
        Site::new(),
        super::mock::Mock::new(|_, _| super::mock::reply("403 Forbidden", b"")),
    );
    site.pack();
    let variables = [
        ("https_proxy", &*proxy.url("")),
        ("PIP_CONFIG_FILE", "/dev/null"),
    ];
    site.shell("! pip download --retries 0 k", &variables);
    assert_error(
        &site.rocmkit(&format!("check pypi:k {MACHINE}"), &variables),
        "/simple/k/",
    );
    let hosts = Vec::from_iter(proxy.requests().iter().map(|it| it.path().to_owned()));
    assert!(hosts.len() == 2 && hosts[0] == hosts[1], "{hosts:?}");
}

#[test]
#[ignore = "needs servers"]
fn a_requirements_file_is_read_as_pip_reads_it() {
    let site = versions();
    let server = site.nginx();
    let text = "# GPU\n--index-url=${INDEX}\n\n-c more/limits.txt\nK >=1.0 \\\n  ; python_version > '3'  # why\nold; python_version < '3'\n";
    let variables = [("INDEX", &*server.url("own"))];
    site.0.write("more/limits.txt", "k<1.10\nunused==1\n");
    let utf16 = Vec::from_iter(
        "\u{feff}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes),
    );
    for bytes in [text.into(), text.replace('\n', "\r\n").into_bytes(), utf16] {
        site.0.write("r.txt", bytes);
        let run = site.rocmkit(&format!("check -r r.txt {MACHINE} --json"), &variables);
        assert_eq!((&*picked(&run), &*run.verdict()), ("k-1.9", "yes"));
    }
    site.shell("pip install -r r.txt", &variables);
    assert_eq!(site.installed(), "k-1.9");

    site.0.write("e.txt", "-r r.txt\n-e .\n");
    assert_eq!(
        site.rocmkit(&format!("check -r e.txt {MACHINE} --json"), &variables)
            .verdict(),
        "unknown"
    );
    for (text, words) in [
        ("-r bad.txt", "includes itself"),
        ("\nk=1", "bad.txt:2: `k=1` is no requirement"),
        ("--what", "--what is no option"),
        ("# none", "name no package"),
    ] {
        site.0.write("bad.txt", text);
        assert_error(
            &site.rocmkit(&format!("check -r bad.txt {MACHINE}"), &[]),
            words,
        );
    }
}
