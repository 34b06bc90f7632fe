//! Servers that are busy, cut connections, redirect, or change their files.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::mock::{Mock, reply};
use super::{MACHINE, assert_error, padded};
use crate::site::Site;
use crate::support::Run;

const NAME: &str = "k-1.0-py3-none-any.whl";

/// A site, and the bytes of a wheel of 2 MiB that is a yes.
fn wheel() -> (Site, Vec<u8>) {
    let site = Site::new();
    site.wheel(
        "own",
        "k",
        "1.0",
        &[],
        &[("k/_k.so", padded("plain.so", 2))],
    );
    site.pack();
    let bytes = fs::read(site.0.path(&format!("own/k/{NAME}"))).unwrap();
    (site, bytes)
}

fn check(site: &Site, url: &str) -> Run {
    site.rocmkit(
        &format!("check {url} {MACHINE} --json --no-cache --timeout 2"),
        &[],
    )
}

#[test]
#[ignore = "needs servers"]
fn a_busy_server_is_asked_again_when_it_says() {
    let (site, file) = wheel();
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    let mock = Mock::new(move |request, number| {
        seen.lock().unwrap().push(Instant::now());
        match number {
            0 => reply("429 Too Many Requests\r\nRetry-After: 1", b""),
            1 | 3 => reply(
                "503 Service Unavailable\r\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT",
                b"",
            ),
            _ => request.serve(&file, "a"),
        }
    });
    assert_eq!(check(&site, &mock.url(NAME)).verdict(), "yes");
    let times = times.lock().unwrap();
    assert!(times[1] - times[0] >= Duration::from_secs(1));

    for (head, words) in [
        ("500 Internal Server Error", "500 Internal Server Error"),
        (
            "429 Too Many Requests\r\nRetry-After: 3600",
            "asks to wait 3600 s",
        ),
        ("404 Not Found", "404 Not Found"),
        ("302 Found\r\nLocation: /again", "after 10 redirects"),
        (
            "302 Found\r\nLocation: file:///etc/passwd",
            "no URL that can be read",
        ),
    ] {
        let mock = Mock::new(move |_, _| reply(head, b""));
        let run = check(&site, &mock.url(NAME));
        assert_error(&run, words);
        assert_error(&run, &mock.url(NAME));
    }
}

#[test]
#[ignore = "needs servers"]
fn a_cut_connection_is_resumed_in_the_same_version_of_the_file() {
    let (site, file) = wheel();
    let (same, other, len) = (file.clone(), file.clone(), file.len());
    let cut = |mut bytes: Vec<u8>| {
        bytes.truncate(300_000);
        bytes
    };
    let mock = Mock::new(move |request, _| cut(request.serve(&same, "a")));
    assert_eq!(check(&site, &mock.url(NAME)).verdict(), "yes");
    let requests = mock.requests();
    assert!(
        requests.len() > len / 300_000 && requests.len() < 20,
        "{requests:?}"
    );
    assert!(
        requests[1..]
            .iter()
            .all(|it| it.header("if-range") == Some("\"a\""))
    );

    let mock = Mock::new(move |request, number| {
        cut(request.serve(&other, if number < 5 { "a" } else { "b" }))
    });
    assert_error(&check(&site, &mock.url(NAME)), "it changed on the server");
    let mock = Mock::new(move |_, _| cut(reply("200 OK", &file)));
    assert_error(&check(&site, &mock.url(NAME)), "the connection was cut");
}

#[test]
#[ignore = "needs servers"]
fn a_server_need_not_take_ranges_or_state_a_length() {
    let (site, file) = wheel();
    for form in ["whole", "until closed", "501"] {
        let file = file.clone();
        let mock = Mock::new(move |request, _| match form {
            "501" if request.header("range").is_some() => reply("501 Not Implemented", b""),
            "until closed" => [b"HTTP/1.0 200 OK\r\n\r\n", &file[..]].concat(),
            _ => reply("200 OK", &file),
        });
        assert_eq!(check(&site, &mock.url(NAME)).verdict(), "yes", "{form}");
        assert_eq!(mock.requests().len(), if form == "501" { 2 } else { 1 });
    }
    // More than is kept of a file's end: a stream still comes once, and a zip twice.
    site.0
        .write("in/k.so", padded("plain.so", 18))
        .sh("tar -cf - in | gzip -1 > k.tgz; cd in; python3 -m zipfile -c ../k.zip k.so");
    for (name, count) in [("k.tgz", 1), ("k.zip", 2)] {
        let file = fs::read(site.0.path(name)).unwrap();
        let mock = Mock::new(move |_, _| reply("200 OK", &file));
        assert_eq!(
            (
                &*check(&site, &mock.url(name)).verdict(),
                mock.requests().len()
            ),
            ("yes", count)
        );
    }
}

#[test]
#[ignore = "needs servers"]
fn a_silent_server_is_given_up() {
    let mock = Mock::new(|_, _| {
        thread::sleep(Duration::from_secs(600));
        Vec::new()
    });
    assert_error(&check(&Site::new(), &mock.url(NAME)), "timed out");
}

#[test]
#[ignore = "needs servers"]
fn a_login_goes_to_its_own_server_and_is_never_printed() {
    let (site, file) = wheel();
    let storage = Mock::new(move |request, _| request.serve(&file, "a"));
    let target = storage.url(&format!("{NAME}?signature=hush"));
    let index =
        Mock::new(
            move |request, _| match (request.header("authorization"), request.path()) {
                // RFC 7617's example.
                (Some("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="), "/simple/k/") => {
                    reply("301 Moved\r\nLocation: /real/k/", b"")
                }
                (Some("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="), "/real/k/") => {
                    reply("200 OK", format!("<a href=\"{NAME}\">k</a>").as_bytes())
                }
                (Some("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="), _) => {
                    reply(&format!("302 Found\r\nLocation: {target}"), b"")
                }
                _ => reply("401 Unauthorized", b""),
            },
        );
    let login = |password: &str| format!("http://Aladdin:{password}@{}", index.host);
    let good = login("open%20sesame");
    for (arguments, code) in [
        (format!("check {good}/{NAME}?token=hush {MACHINE} -v"), 0),
        (
            format!("check pypi:k --index-url {good}/simple {MACHINE} --json"),
            0,
        ),
        (
            format!("inspect pypi:k --index-url {good}/simple --json"),
            0,
        ),
        (
            format!("find k --index-url {good}/simple {MACHINE} --json"),
            0,
        ),
        (format!("find k --index-url {good}/simple --gpu gfx803"), 1),
        (format!("check {}/{NAME} {MACHINE}", login("hush")), 2),
        (format!("check pypi:k@{}:x/k {MACHINE}", login("hush")), 2),
        (
            format!("find k --index-url {}/simple {MACHINE}", login("hush")),
            2,
        ),
        (format!("snapshot {}", login("hush")), 2),
    ] {
        let run = site.rocmkit(&arguments, &[]);
        let printed = run.to_string();
        assert!(
            run.code == code
                && !["hush", "sesame", "Aladdin", "QWxh"]
                    .iter()
                    .any(|it| printed.contains(it)),
            "{arguments}: {run}"
        );
    }
    assert!(
        storage
            .requests()
            .iter()
            .all(|it| it.header("authorization").is_none())
    );
    assert!(!storage.requests().is_empty());

    let index = Mock::new(|request, _| {
        reply(
            if request.header("authorization") == Some("Basic YTpi") {
                "410 Gone"
            } else {
                "401 No"
            },
            b"",
        )
    });
    site.0.write(
        "home/.netrc",
        "# mine\r\nmachine 127.0.0.1\r\n  login a\r\n  password b\r\n",
    );
    assert_error(&check(&site, &index.url(NAME)), "410 Gone");
}

#[test]
#[ignore = "needs servers"]
fn the_proxy_of_the_scheme_is_used_unless_the_host_is_exempt() {
    let (site, file) = wheel();
    let copy = file.clone();
    let (proxy, direct) = (
        Mock::new(move |it, _| it.serve(&file, "a")),
        Mock::new(move |it, _| it.serve(&copy, "a")),
    );
    let (arguments, url) = (
        format!("check {} {MACHINE} --json --no-cache", direct.url(NAME)),
        proxy.url(""),
    );
    assert_eq!(
        site.rocmkit(&arguments, &[("http_proxy", &url)]).verdict(),
        "yes"
    );
    assert_eq!(
        (proxy.requests()[0].path(), direct.requests().len()),
        (&*direct.url(NAME), 0)
    );
    let count = proxy.requests().len();
    for variables in [
        &[("HTTPS_PROXY", &*url)][..],
        &[("ALL_PROXY", &url), ("NO_PROXY", "example.org,127.0.0.1")],
    ] {
        assert_eq!(site.rocmkit(&arguments, variables).verdict(), "yes");
    }
    // Neither is a path a reason to ask any server.
    assert_eq!(
        site.rocmkit(
            &format!("check own/k/{NAME} {MACHINE} --json"),
            &[("ALL_PROXY", &url), ("PIP_INDEX_URL", &url)]
        )
        .verdict(),
        "yes"
    );
    assert_eq!(
        site.rocmkit("find torch --offline --gpu gfx1100", &[("ALL_PROXY", &url)])
            .code,
        0
    );
    assert_eq!(proxy.requests().len(), count);
}
