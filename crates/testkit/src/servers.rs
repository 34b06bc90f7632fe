//! Real servers on the loopback address, from the need `servers`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::{cache, write};

/// It stops when it is dropped.
pub struct Server {
    child: Child,
    /// Its port on 127.0.0.1.
    pub port: u16,
    /// Its configuration and its logs.
    folder: PathBuf,
}

impl Server {
    /// `command` is given a free port, and a new folder in `scratch`.
    pub fn start(scratch: &Path, command: impl Fn(u16, &Path) -> Command) -> Self {
        let mut printed = String::new();
        // Another test may take the port first.
        for _ in 0..3 {
            let port = TcpListener::bind("127.0.0.1:0")
                .and_then(|it| it.local_addr())
                .expect("a free port")
                .port();
            let folder = scratch.join(format!("server-{port}"));
            let log = || {
                File::options()
                    .append(true)
                    .open(write(&folder, "output", ""))
                    .expect("open the log")
            };
            let mut command = command(port, &folder);
            let child = command
                .stdin(Stdio::null())
                .stdout(log())
                .stderr(log())
                .spawn()
                .expect("start the server");
            let mut server = Self {
                child,
                port,
                folder,
            };
            for _ in 0..6000 {
                if server.child.try_wait().expect("ask the server").is_some() {
                    break;
                } else if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                    return server;
                }
                sleep(Duration::from_millis(10));
            }
            printed = fs::read_to_string(server.folder.join("output")).unwrap_or_default();
        }
        panic!("the server does not start: {printed}");
    }

    /// nginx, serving the folder `root` with lists of its files. `listen` and `settings` are added to its `server`.
    pub fn nginx(scratch: &Path, root: &Path, listen: &str, settings: &str) -> Self {
        Self::start(scratch, |port, folder| {
            let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
                .map(|it| format!("{it}_temp_path {it};"));
            let text = format!(
                "daemon off; master_process off; pid pid; events {{}}\n\
                 http {{ {} log_format sent '$bytes_sent $status $request_uri'; access_log sent sent; sendfile on;\n\
                 types {{ text/html html; }} default_type application/octet-stream;\n\
                 server {{ listen 127.0.0.1:{port} {listen}; root {root:?}; autoindex on; absolute_redirect off; {settings} }} }}",
                temporary.concat()
            );
            let mut command = Command::new(cache().join("servers/usr/sbin/nginx"));
            command
                .args(["-e", "stderr", "-p"])
                .arg(folder)
                .arg("-c")
                .arg(write(folder, "nginx.conf", text));
            command
        })
    }

    /// pypiserver, serving the wheels below `root`.
    pub fn pypiserver(scratch: &Path, root: &Path) -> Self {
        Self::start(scratch, |port, _| {
            let mut command = Command::new(cache().join("pip/bin/pypi-server"));
            command
                .args([
                    "run",
                    "--disable-fallback",
                    "-i",
                    "127.0.0.1",
                    "-p",
                    &port.to_string(),
                ])
                .arg(root);
            command
        })
    }

    /// docker-registry, with its blobs in `storage`. `settings` are added to its configuration.
    pub fn registry(scratch: &Path, storage: &Path, settings: &str) -> Self {
        Self::start(scratch, |port, folder| {
            let text = format!(
                "version: 0.1\nstorage: {{filesystem: {{rootdirectory: {storage:?}}}}}\nhttp: {{addr: '127.0.0.1:{port}'}}\n{settings}"
            );
            let mut command = Command::new(cache().join("servers/usr/bin/docker-registry"));
            command.arg("serve").arg(write(folder, "config.yml", text));
            command
        })
    }

    /// The URL of a path on it.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }

    /// The bytes that nginx has sent since the last call, headers included, and the paths that were asked for.
    pub fn sent(&self) -> (u64, Vec<String>) {
        // It logs a request when that ends, and ends them in order.
        let mut last = TcpStream::connect(("127.0.0.1", self.port)).expect("connect");
        last.write_all(b"HEAD /last HTTP/1.0\r\n\r\n")
            .and_then(|()| last.read_to_end(&mut Vec::new()))
            .expect("ask");
        let log = fs::read_to_string(self.folder.join("sent")).expect("read the log");
        write(&self.folder, "sent", "");
        let rows = log
            .lines()
            .filter(|it| !it.ends_with(" /last"))
            .filter_map(|it| it.split_once(' '));
        let (bytes, paths): (Vec<u64>, _) = rows
            .map(|it| (it.0.parse::<u64>().expect("a count"), it.1.to_owned()))
            .unzip();
        (bytes.iter().sum(), paths)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
