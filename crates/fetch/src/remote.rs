//! A file on a server, read at any offset.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;

use ring::digest::{Context, SHA256};
use rocmkit_binary::ReadAt;
use ureq::http::Response;
use ureq::{Body, BodyReader};

use crate::address::Address;
use crate::client::{Client, RETRIES, backoff, header, is_cut};
use crate::digest;
use crate::error::{Error, Result};

/// What the first request asks for. It is enough to tell a format.
const HEAD: u64 = 4 << 10;
/// What is kept of the end, where a zip says what it holds.
const TAIL: u64 = 12 << 10;
/// The most that is kept of it, and what is kept where the server takes no ranges.
const LONG_TAIL: u64 = 16 << 20;
/// A read that goes on asks for twice as much each time, up to this.
const LARGEST_STEP: u64 = 256 << 20;
/// Unplanned responses that stay open.
const OPEN: usize = 4;

/// A file on a server. Once a read has failed all do, and [`Remote::finish`] says why.
pub struct Remote<'a> {
    client: &'a Client,
    address: Address,
    has_ranges: bool,
    /// What `If-Range` holds every later request to.
    validator: Option<String>,
    state: Mutex<State>,
}

struct State {
    size: u64,
    head: Vec<u8>,
    /// The last bytes, once they have been asked for.
    tail: Vec<u8>,
    planned: Vec<Cursor>,
    unplanned: Vec<Cursor>,
    /// The hash of all bytes before `hashed`.
    hasher: Context,
    hashed: u64,
    received: u64,
    failure: Option<Error>,
}

/// A run of bytes that one response brings, or several if the connection is cut.
#[derive(Default)]
struct Cursor {
    start: u64,
    position: u64,
    end: u64,
    body: Option<BodyReader<'static>>,
}

impl Cursor {
    fn new(range: Range<u64>) -> Self {
        Self {
            start: range.start,
            position: range.start,
            end: range.end,
            body: None,
        }
    }
}

/// A weak ETag cannot stand in `If-Range`.
fn validator(response: &Response<Body>) -> Option<String> {
    let tag = header(response, "etag").filter(|it| !it.starts_with("W/"));
    tag.or(header(response, "last-modified")).map(str::to_owned)
}

/// Where a response starts, and the size of the whole file if it says.
fn extent(response: &Response<Body>) -> Option<(u64, Option<u64>)> {
    if response.status() != 206 {
        return Some((0, response.body().content_length()));
    }
    let (range, size) = header(response, "content-range")?
        .strip_prefix("bytes ")?
        .split_once('/')?;
    Some((
        range.split_once('-')?.0.parse().ok()?,
        Some(size.parse().ok()?),
    ))
}

impl State {
    fn tail_start(&self) -> u64 {
        self.size - self.tail.len() as u64
    }

    fn hash(&mut self, offset: u64, bytes: &[u8]) {
        let new = self
            .hashed
            .checked_sub(offset)
            .and_then(|it| bytes.get(it as usize..));
        self.hasher.update(new.unwrap_or_default());
        self.hashed += new.unwrap_or_default().len() as u64;
    }

    /// The cursor that is nearest before `offset`, or a new one for `len` bytes. With it, whether it is planned.
    fn cursor(&mut self, offset: u64, len: u64) -> (Cursor, bool) {
        let nearest = |cursors: &[Cursor]| {
            let reaching = cursors
                .iter()
                .zip(0..)
                .filter(|it| (it.0.position..it.0.end).contains(&offset));
            reaching.map(|(it, index)| (it.position, index)).max()
        };
        match (nearest(&self.planned), nearest(&self.unplanned)) {
            (Some(planned), other) if Some(planned) >= other => {
                (self.planned.remove(planned.1), true)
            }
            (_, Some((_, index))) => (self.unplanned.remove(index), false),
            _ => {
                let before = self.unplanned.iter().position(|it| it.end == offset);
                let start = before.map_or(offset, |it| self.unplanned.remove(it).start);
                let step = (offset - start).clamp(HEAD, LARGEST_STEP).max(len);
                let end = offset.saturating_add(step).min(self.tail_start());
                (
                    Cursor {
                        start,
                        ..Cursor::new(offset..end)
                    },
                    false,
                )
            }
        }
    }
}

impl<'a> Remote<'a> {
    /// Asks for the first bytes, to learn the size and whether the server takes ranges.
    pub fn open(client: &'a Client, address: &Address) -> Result<Self> {
        let response = match client.get(address, &[("range", &format!("bytes=0-{}", HEAD - 1))]) {
            // An empty file has no such range.
            Err(error) if matches!(error.status, Some(416 | 501)) => client.get(address, &[]),
            reply => reply,
        };
        let response = response?.response;
        let Some((0, size)) = extent(&response) else {
            return Err(Error::new(
                address,
                "the server sent another range than was asked for",
            ));
        };
        let remote = Self {
            client,
            address: address.clone(),
            has_ranges: response.status() == 206,
            validator: validator(&response),
            state: Mutex::new(State {
                size: size.unwrap_or(0),
                head: Vec::new(),
                tail: Vec::new(),
                planned: Vec::new(),
                unplanned: Vec::new(),
                hasher: Context::new(&SHA256),
                hashed: 0,
                received: 0,
                failure: None,
            }),
        };
        let mut body = response.into_body().into_reader();
        let mut state = remote.state();
        match size {
            Some(size) => {
                let end = if remote.has_ranges {
                    size.min(HEAD)
                } else {
                    size
                };
                state.unplanned.push(Cursor {
                    body: Some(body),
                    ..Cursor::new(0..end)
                });
                state.head = remote.fetch_all(&mut state, 0..size.min(HEAD))?;
            }
            None => measure(&mut state, &mut body).map_err(|it| client.broken(address, it))?,
        }
        drop(state);
        Ok(remote)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.state().size
    }

    /// Whether a part of it can be had without all that comes before.
    pub fn has_ranges(&self) -> bool {
        self.has_ranges
    }

    /// How many of its bytes have come so far.
    pub fn received(&self) -> u64 {
        self.state().received
    }

    /// A hash that tells this version of the file at this address from any other, and takes few bytes:
    /// its start, its end, its size and the server's own mark. `None` if the server gives no mark.
    pub fn fingerprint(&self) -> Result<Option<String>> {
        let mut state = self.state();
        if self.has_ranges || state.size <= TAIL * 3 {
            let start = state.size.saturating_sub(TAIL);
            self.hold(&mut state, start)?;
        }
        Ok(self.validator.as_ref().map(|mark| {
            let about = format!(
                "{} {:?} {mark} {}\n",
                self.address,
                self.address.sha256(),
                state.size
            );
            digest::sha256(&[about.as_bytes(), &state.head, &state.tail].concat())
        }))
    }

    /// Keeps everything from `offset` on in memory, unless that is too much. Returns whether it does.
    pub fn hold_from(&self, offset: u64) -> Result<bool> {
        let mut state = self.state();
        let fits = state.size.saturating_sub(offset) <= LONG_TAIL;
        fits.then(|| self.hold(&mut state, offset)).transpose()?;
        Ok(fits)
    }

    fn hold(&self, state: &mut State, offset: u64) -> Result<()> {
        let (start, end) = (offset.max(state.head.len() as u64), state.tail_start());
        if start < end {
            let mut bytes = self.fetch_all(state, start..end)?;
            bytes.append(&mut state.tail);
            state.tail = bytes;
        }
        Ok(())
    }

    /// Says that these parts will be read, each from its start onwards, so that each takes one request.
    pub fn plan(&self, parts: impl IntoIterator<Item = Range<u64>>) {
        if self.has_ranges {
            let mut state = self.state();
            let (first, last) = (state.head.len() as u64, state.tail_start());
            let cursor = |it: Range<u64>| Cursor::new(it.start.max(first)..it.end.min(last));
            (state.planned, state.unplanned) =
                (parts.into_iter().map(cursor).collect(), Vec::new());
        }
    }

    /// Reads whatever the hash of the whole file still lacks.
    pub fn read_rest(&self) -> Result<()> {
        let (mut state, mut buffer) = (self.state(), vec![0; 64 << 10]);
        while state.hashed < state.tail_start() && state.failure.is_none() {
            let offset = state.hashed;
            self.fetch(&mut state, &mut buffer, offset)?;
        }
        Ok(())
    }

    /// Fails if any read did, or if the file was read whole and has not the hash that its address states.
    /// Returns its SHA-256 if it was read whole.
    pub fn finish(&self) -> Result<Option<String>> {
        let state = self.state();
        state.failure.clone().map_or(Ok(()), Err)?;
        let Some(hashed) = state.hashed.checked_sub(state.tail_start()) else {
            return Ok(None);
        };
        let mut hasher = state.hasher.clone();
        hasher.update(&state.tail[hashed as usize..]);
        let hash = digest::hexadecimal(hasher.finish());
        digest::verify(&self.address, &hash).map(|()| Some(hash))
    }

    fn fetch_all(&self, state: &mut State, range: Range<u64>) -> Result<Vec<u8>> {
        let (mut bytes, mut filled) = (vec![0; (range.end - range.start) as usize], 0);
        while filled < bytes.len() {
            filled += self.fetch(state, &mut bytes[filled..], range.start + filled as u64)?;
        }
        Ok(bytes)
    }

    /// Reads at least one byte at `offset`, which lies before the tail.
    fn fetch(&self, state: &mut State, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let (mut cursor, is_planned) = state.cursor(offset, buffer.len() as u64);
        let (mut retry, mut furthest, mut passed) = (0, cursor.position, Vec::new());
        let count = loop {
            let mut body = match cursor.body.take() {
                Some(body) => body,
                None => self.request(state, &mut cursor)?,
            };
            let is_there = cursor.position == offset;
            let (into, most) = if is_there {
                (&mut *buffer, cursor.end.min(state.tail_start()) - offset)
            } else {
                passed.resize(64 << 10, 0);
                (&mut passed[..], offset - cursor.position)
            };
            let error = match body.by_ref().take(most).read(into) {
                Ok(0) => io::ErrorKind::UnexpectedEof.into(),
                Err(error) => error,
                Ok(count) => {
                    state.hash(cursor.position, &into[..count]);
                    state.received += count as u64;
                    cursor.position += count as u64;
                    // Seeing the end is what frees the connection for the next request.
                    cursor.body = (cursor.position < cursor.end || body.read(&mut [0]).is_err())
                        .then_some(body);
                    if is_there {
                        break count;
                    }
                    continue;
                }
            };
            if cursor.position > furthest {
                (retry, furthest) = (0, cursor.position);
            }
            // A connection that has stalled gets one more try.
            if retry >= if is_cut(&error) { RETRIES } else { 1 } {
                return Err(self.client.broken(&self.address, error));
            }
            sleep(backoff(retry) * retry.min(1));
            retry += 1;
        };
        if is_planned {
            state.planned.push(cursor);
        } else {
            state.unplanned.insert(0, cursor);
            state.unplanned.truncate(OPEN);
        }
        Ok(count)
    }

    /// Asks for what `cursor` has left. A server that sends the whole file moves it to the start.
    fn request(&self, state: &State, cursor: &mut Cursor) -> Result<BodyReader<'static>> {
        let range = format!("bytes={}-{}", cursor.position, cursor.end - 1);
        let headers = [("range", &range)]
            .into_iter()
            .chain(self.validator.iter().map(|it| ("if-range", it)));
        let headers = Vec::from_iter(
            headers
                .filter(|_| self.has_ranges)
                .map(|it| (it.0, it.1.as_str())),
        );
        let response = self.client.get(&self.address, &headers)?.response;
        let extent =
            extent(&response).filter(|it| it.0 == cursor.position || response.status() != 206);
        let cause = match extent {
            None => "the server sent another range than was asked for",
            Some((_, size)) if size.is_some_and(|it| it != state.size) => CHANGED,
            _ if validator(&response).is_some_and(|it| Some(it) != self.validator) => CHANGED,
            Some(_) => {
                if response.status() != 206 {
                    (cursor.position, cursor.end) = (0, state.size);
                }
                return Ok(response.into_body().into_reader());
            }
        };
        Err(Error::new(&self.address, cause))
    }
}

const CHANGED: &str = "it changed on the server while it was being read";

/// Reads a response that states no length to its end, and keeps the start and the end.
fn measure(state: &mut State, body: &mut impl Read) -> io::Result<()> {
    body.take(HEAD).read_to_end(&mut state.head)?;
    state.hasher.update(&state.head);
    state.size = state.head.len() as u64;
    loop {
        let kept = state.tail.len();
        let count = body.take(LONG_TAIL / 2).read_to_end(&mut state.tail)?;
        state.hasher.update(&state.tail[kept..]);
        state.size += count as u64;
        state
            .tail
            .drain(..state.tail.len().saturating_sub(LONG_TAIL as usize));
        (state.hashed, state.received) = (state.size, state.size);
        if count == 0 {
            return Ok(());
        }
    }
}

impl ReadAt for Remote<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let state = &mut *self.state();
        let mut read = |state: &mut State| {
            state.failure.clone().map_or(Ok(()), Err)?;
            // Without ranges, going back costs a download, and a zip is read from its end backwards.
            let end = state.size.saturating_sub(LONG_TAIL);
            if !self.has_ranges && offset >= end.max(HEAD) {
                self.hold(state, end)?;
            }
            let held = match offset.checked_sub(state.tail_start()) {
                Some(inside) => state.tail.read_at(buffer, inside),
                None if offset < state.head.len() as u64 || buffer.is_empty() => {
                    state.head.read_at(buffer, offset)
                }
                None if self.has_ranges => return self.fetch(state, buffer, offset),
                None => {
                    let before_end = buffer.len().min((end - offset) as usize);
                    return self.fetch(state, &mut buffer[..before_end], offset);
                }
            };
            Ok(held.unwrap_or(0))
        };
        read(state).map_err(|error| io::Error::other(state.failure.insert(error).clone()))
    }
}
