//! A server that misbehaves as a test tells it to, and a proxy.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// The lines of a request.
#[derive(Clone, Debug)]
pub(super) struct Request(Vec<String>);

impl Request {
    pub(super) fn path(&self) -> &str {
        self.0[0].split(' ').nth(1).unwrap()
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.0.iter().filter_map(|it| it.split_once(": "));
        Some(headers.find(|it| it.0.eq_ignore_ascii_case(name))?.1)
    }

    /// The answer of a sound server whose file has this ETag.
    pub(super) fn serve(&self, file: &[u8], tag: &str) -> Vec<u8> {
        let tag = format!("\"{tag}\"");
        let range = self
            .header("range")
            .filter(|_| self.header("if-range").is_none_or(|it| it == tag));
        let Some((first, last)) = range.and_then(|it| it.strip_prefix("bytes=")?.split_once('-'))
        else {
            return reply(&format!("200 OK\r\nETag: {tag}"), file);
        };
        let (first, last): (usize, usize) = (first.parse().unwrap(), last.parse().unwrap());
        let last = last.min(file.len() - 1);
        let head = format!(
            "206 Partial Content\r\nETag: {tag}\r\nContent-Range: bytes {first}-{last}/{}",
            file.len()
        );
        reply(&head, &file[first..=last])
    }
}

/// `head` is the status, and any headers.
pub(super) fn reply(head: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub(super) struct Mock {
    pub(super) host: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    /// `answer` is given each request with its number.
    pub(super) fn new(answer: impl Fn(&Request, usize) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::listening(move |request, number, mut stream| {
            drop(stream.write_all(&answer(request, number)))
        })
    }

    /// A proxy that leads every tunnel to this port, whichever host is asked for.
    pub(super) fn tunnel(port: u16) -> Self {
        Self::listening(move |_, _, mut near| {
            let far = TcpStream::connect(("127.0.0.1", port)).unwrap();
            near.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let copy = |mut from: &TcpStream, mut to: &TcpStream| {
                let _ = (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both));
            };
            thread::scope(|scope| {
                scope.spawn(|| copy(&near, &far));
                copy(&far, &near);
            });
        })
    }

    fn listening(handle: impl Fn(&Request, usize, TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            host: listener.local_addr().unwrap().to_string(),
            requests: Arc::default(),
        };
        let (requests, handle) = (mock.requests.clone(), Arc::new(handle));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, handle) = (requests.clone(), handle.clone());
                thread::spawn(move || {
                    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    let request = Request(lines.take_while(|it| !it.is_empty()).collect());
                    let mut all = requests.lock().unwrap();
                    let number = all.len();
                    all.push(request.clone());
                    drop(all);
                    handle(&request, number, stream);
                });
            }
        });
        mock
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.host)
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}
