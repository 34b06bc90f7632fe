//! The first few places where each signature stands.

use rocmkit_compat::Excerpt;

use crate::read::{self, Chunk, Hit, Window};
use crate::recent::Recent;
use crate::signatures::{Group, Signature};

/// Sightings of one signature that differ in the words beside it, such as a library's name.
const MAX_DISTINCT: usize = 8;
/// After so many sightings of one signature, further ones are only counted.
const MAX_EXAMINED: u64 = 2000;
/// How much text on each side of a dismissed hit identifies its repeats.
const DISMISSED_RADIUS: usize = 192;

/// A place where a signature stands.
#[derive(Clone, Debug)]
pub(crate) struct Sighting {
    pub(crate) window: Window,
    pub(crate) excerpt: Excerpt,
    pub(crate) line: u64,
    pub(crate) count: u64,
}

/// The sightings of one signature.
#[derive(Clone)]
pub(crate) struct Seen {
    pub(crate) group: &'static Group,
    pub(crate) signature: &'static Signature,
    pub(crate) sightings: Vec<Sighting>,
    examined: u64,
}

impl Seen {
    pub(crate) fn new((group, signature): (&'static Group, &'static Signature)) -> Self {
        Self {
            group,
            signature,
            sightings: Vec::new(),
            examined: 0,
        }
    }

    pub(crate) fn add(&mut self, chunk: &Chunk<'_>, hit: Hit, recent: &mut Recent) {
        if self.examined == MAX_EXAMINED {
            self.sightings[0].count += 1;
            return;
        }
        let around = hit.start.saturating_sub(DISMISSED_RADIUS)..hit.end + DISMISSED_RADIUS;
        let key = Recent::key(hit.string, chunk.text, around, 0..0);
        // Near the start of a short log, different hits have the same text around them.
        if hit.start >= DISMISSED_RADIUS && recent.has(key) {
            return;
        }
        if !self.signature.has_parts(chunk.text, hit) {
            return recent.add(key);
        }
        let window = Window::new(chunk.text, hit);
        if !self.signature.accepts(&window) {
            return recent.add(key);
        }
        self.examined += 1;
        let is_same = |other: &Window| {
            other.word_before() == window.word_before() && other.word_after() == window.word_after()
        };
        match self
            .sightings
            .iter()
            .position(|sighting| is_same(&sighting.window))
        {
            Some(same) => self.sightings[same].count += 1,
            None if self.sightings.len() == MAX_DISTINCT => self.sightings[0].count += 1,
            None => self.sightings.push(Sighting {
                window,
                excerpt: read::excerpt(chunk.text, hit),
                line: chunk.line_number(hit.start),
                count: 1,
            }),
        }
    }
}
