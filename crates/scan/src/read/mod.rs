//! Walks folders and archives, and hands each file of code to `rocmkit-binary`.

mod budget;
mod deb;
mod folder;
mod origin;
mod record;
mod sniff;
mod tar;
mod zip;

use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use rocmkit_binary::{Binary, Positional, ReadAt, Sequential};
use rocmkit_compat::ArtifactKind;

use self::budget::Budget;
use self::origin::{Codec, Origin};
use self::record::Record;
use self::sniff::{Content, SNIFF_BYTES};
use crate::listing::{Item, Listing};
use crate::names::{self, Treatment};
use crate::{Inventory, Scanner, image, kernel_folder, limits};

/// More than an image's configuration has. Larger JSON is data, and is passed over.
const CONFIGURATION_BYTES: u64 = 1 << 20;

/// Whether `path` is a lone file of code, which one thread reads.
pub(crate) fn is_code(path: &Path) -> bool {
    let mut start = [0; SNIFF_BYTES];
    let len = path
        .is_file()
        .then(|| folder::open(path).and_then(|file| file.read_at(&mut start, 0)));
    matches!(len, Some(Ok(len)) if Content::of("", &start[..len]) == Content::Code)
}

/// Reads a path that the user gave.
pub(crate) fn input(scanner: &Scanner, path: &Path) -> Inventory {
    let is_folder = path.is_dir();
    let listing = list(scanner, path, |walk| match is_folder {
        true => folder::read(walk, path),
        false => walk.report(
            "",
            fs::metadata(path).and_then(|it| folder::lone_file(walk, path, &it)),
        ),
    });
    let mut inventory = finish(listing, path, is_folder);
    if matches!(inventory.kind, ArtifactKind::File | ArtifactKind::Folder) {
        inventory.on_disk = path.canonicalize().ok();
    }
    inventory
}

/// Reads a file that lies on no disk.
pub(crate) fn source(scanner: &Scanner, name: &str, data: Positional) -> Inventory {
    let path = Path::new(name);
    let listing = list(scanner, path, |walk| walk.report("", walk.whole(data)));
    finish(listing, path, false)
}

/// What `run` finds. Python is read only if it may have to point a renamed rocBLAS to its kernels.
fn list(scanner: &Scanner, path: &Path, run: impl Fn(&Walk)) -> Listing {
    let walk = Walk::new(scanner, path);
    run(&walk);
    let mut listing = walk.record.into_listing();
    let is_renamed = |it: &String| kernel_folder::is_renamed(it);
    if listing.0.keys().any(is_renamed) {
        let quiet = scanner.with_progress(&());
        let mut walk = Walk::new(&quiet, path);
        walk.reads_python = true;
        run(&walk);
        for (path, item) in walk.record.into_listing().0 {
            if path.ends_with(".py") && matches!(item, Item::Text(_)) {
                listing.0.entry(path).or_insert(item);
            }
        }
    }
    listing
}

fn finish(mut listing: Listing, path: &Path, is_folder: bool) -> Inventory {
    let is_wheel = listing
        .texts()
        .any(|(path, _)| path.ends_with("/METADATA") && path.matches('/').count() == 1);
    let kind = match listing.0.get("") {
        _ if is_folder => ArtifactKind::Folder,
        Some(Item::Code(_) | Item::Other(_)) => ArtifactKind::File,
        _ if is_wheel || path.extension().is_some_and(|it| it == "whl") => ArtifactKind::Wheel,
        _ => ArtifactKind::Archive,
    };
    let path = path.to_owned();
    let (mut layers, environment) = match image::stack(&listing) {
        Some(Ok(image)) => (image.listing, image.environment),
        Some(Err(cause)) => (Listing::of_problem(cause), Vec::new()),
        None if listing.0.contains_key(names::SANDBOX_MARK) => {
            return Inventory::of_sandbox(path, listing);
        }
        None => return Inventory::new(path, kind, listing, Vec::new()),
    };
    let fault = listing.0.remove_entry("");
    layers
        .0
        .extend(fault.filter(|(_, item)| matches!(item, Item::Problem(_))));
    Inventory::new(path, ArtifactKind::Image, layers, environment)
}

/// The reading of one input.
struct Walk<'a> {
    scanner: &'a Scanner<'a>,
    record: Record,
    input_name: String,
    /// Whether it opens only Python, and keeps only the files that name rocBLAS's variable.
    reads_python: bool,
}

/// Where a file lies.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// Its path in the listing: empty for the input, or for the payload of a wrapper such as `.deb`.
    path: &'a str,
    /// How many archives lie around it.
    depth: u32,
    /// Whether one of those is a layer of an image.
    in_layer: bool,
    budget: &'a Budget,
}

impl<'a> Place<'a> {
    fn member(self, path: &'a str) -> Self {
        Self {
            path,
            depth: self.depth + 1,
            in_layer: self.in_layer || names::is_layer(self.path),
            ..self
        }
    }
}

/// A file's bytes.
enum Data<'a> {
    Seekable(Positional<'a>),
    /// Out of a decompressor, with the length if an archive states it.
    Stream(&'a mut dyn Read, Option<u64>, &'a Origin<'a>),
}

fn invalid(message: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

impl<'a> Walk<'a> {
    fn new(scanner: &'a Scanner, path: &Path) -> Self {
        Self {
            scanner,
            record: Record::default(),
            input_name: path.to_string_lossy().into_owned(),
            reads_python: false,
        }
    }

    /// Reads the input, which is one file.
    fn whole(&self, data: Positional) -> io::Result<()> {
        self.scanner.progress.found(data.len());
        let place = Place {
            path: "",
            depth: 0,
            in_layer: false,
            budget: &Budget::for_file(data.len()),
        };
        self.file(place, Data::Seekable(data)).map(drop)
    }

    fn report<T>(&self, path: &str, result: io::Result<T>) {
        if let Err(error) = result {
            self.record.add(path, Item::Problem(error.to_string()));
        }
    }

    /// Notes the mark of a sandbox, if an archive's entry is that folder or lies in it.
    fn note_sandbox(&self, path: &str) {
        for folder in [path, names::parent(path)] {
            if names::file_name(folder) == names::SANDBOX_MARK {
                self.record.add(folder, Item::Name);
            }
        }
    }

    /// Notes a file whose name says all. Returns whether it is to be opened.
    fn wants(&self, path: &str) -> bool {
        if self.reads_python {
            return path.ends_with(".py") || path.ends_with(".whl") || names::is_layer(path);
        }
        let treatment = names::treatment(path);
        if treatment == Treatment::Name {
            self.record.add(path, Item::Name);
        }
        matches!(treatment, Treatment::Text | Treatment::Sniff)
    }

    /// Reads a file of any kind. Returns whether it was of interest.
    fn file(&self, place: Place, data: Data) -> io::Result<bool> {
        let mut start = [0; SNIFF_BYTES];
        match data {
            Data::Seekable(data) => {
                let len = fill(&mut { data }, &mut start)?;
                self.sniffed(place, &start[..len], Data::Seekable(data))
            }
            Data::Stream(reader, size, origin) => {
                let len = fill(reader, &mut start)?;
                self.sniffed(
                    place,
                    &start[..len],
                    Data::Stream(&mut start[..len].chain(reader), size, origin),
                )
            }
        }
    }

    /// Whether a file that starts so is worth going on with. Notes those that are not what they claim.
    fn is_of_interest(
        &self,
        place: &str,
        in_layer: bool,
        start: &[u8],
    ) -> io::Result<Option<Content>> {
        let name = if place.is_empty() {
            &self.input_name
        } else {
            place
        };
        let content = Content::of(place, start);
        match content {
            _ if self.reads_python && place.ends_with(".py") => return Ok(Some(Content::Text)),
            Content::Json if in_layer => {}
            Content::Other(what)
                if names::promises_code(name, place.is_empty()) && !sniff::is_harmless(what) =>
            {
                return Err(invalid(format_args!(
                    "it is {what}, not what its name says"
                )));
            }
            Content::Other(what) if place.is_empty() => self.record.add(place, Item::Other(what)),
            Content::Other(_)
                if names::is_library(place) || kernel_folder::enclosing(place).is_some() =>
            {
                self.record.add(place, Item::Name)
            }
            Content::Other(_) => {}
            Content::Code | Content::Text | Content::Json => return Ok(Some(content)),
            _ if in_layer && !place.contains("aotriton.images/")
                || names::is_installed_data(place) => {}
            _ => return Ok(Some(content)),
        }
        Ok(None)
    }

    fn sniffed(&self, place: Place, start: &[u8], data: Data) -> io::Result<bool> {
        let Some(content) = self.is_of_interest(place.path, place.in_layer, start)? else {
            return Ok(false);
        };
        self.content(place, content, data).map(|()| true)
    }

    fn content(&self, place: Place, content: Content, data: Data) -> io::Result<()> {
        self.record.hold(0)?;
        if !matches!(content, Content::Code | Content::Text | Content::Json)
            && place.depth >= limits::NESTING
        {
            return Err(invalid(format_args!(
                "archives are nested more than {} deep, which is the limit",
                limits::NESTING
            )));
        }
        match (content, data) {
            (Content::Json, Data::Seekable(data)) if data.len() > CONFIGURATION_BYTES => Ok(()),
            (Content::Json, Data::Stream(_, Some(len), _)) if len > CONFIGURATION_BYTES => Ok(()),
            (Content::Text | Content::Json, Data::Seekable(mut data)) => {
                self.text(place.path, &mut data)
            }
            (Content::Text | Content::Json, Data::Stream(reader, ..)) => {
                self.text(place.path, reader)
            }
            (Content::Code, Data::Seekable(data)) => {
                self.code(place.path, self.scanner.reader.read_at(data))
            }
            (Content::Code, Data::Stream(reader, Some(len), origin)) => {
                let reopen = || origin.open(place.budget);
                let data = Sequential::new(reader, len)
                    .with_reopen(&reopen)
                    .with_head(origin.head());
                self.code(place.path, self.scanner.reader.stream(data))
            }
            (Content::Tar, data) => tar::read(self, place, data),
            (Content::Zip, Data::Seekable(data)) => zip::read(self, place, data),
            (Content::Deb, Data::Seekable(data)) => deb::read(self, place, data),
            (Content::Compressed(codec), Data::Seekable(data)) => {
                let mut reader = self.metered(place, data);
                self.compressed(place, codec, &mut reader, &Origin::Data(data))
            }
            (Content::Compressed(codec), Data::Stream(reader, _, origin)) => {
                self.compressed(place, codec, reader, origin)
            }
            (_, Data::Stream(_, Some(len), _)) if len > limits::BUFFERED_BYTES => {
                Err(too_large(limits::BUFFERED_BYTES))
            }
            (content, Data::Stream(reader, ..)) => {
                let bytes = read_to_limit(reader, limits::BUFFERED_BYTES)?;
                place.budget.spend(0, bytes.len() as u64)?;
                self.content(
                    place,
                    content,
                    Data::Seekable(Positional::new(&bytes as &dyn ReadAt, bytes.len() as u64)),
                )
            }
            (Content::Other(_), _) => Ok(()),
        }
    }

    fn code(
        &self,
        path: &str,
        read: Result<Option<Binary>, rocmkit_binary::Error>,
    ) -> io::Result<()> {
        let name = if path.is_empty() {
            &self.input_name
        } else {
            path
        };
        match read.map_err(invalid)? {
            Some(binary) => self.record.add(path, Item::Code(Box::new(binary))),
            None if names::is_library(name) => {
                return Err(invalid("it has no PE header (cut short?)"));
            }
            None if path.is_empty() => self.record.add(path, Item::Other(sniff::UNKNOWN)),
            None => {}
        }
        Ok(())
    }

    fn text(&self, path: &str, reader: &mut dyn Read) -> io::Result<()> {
        let mut text = rocm_version::decode(&read_to_limit(reader, limits::TEXT_BYTES)?);
        if self.reads_python {
            let variable = kernel_folder::ROCBLAS_VARIABLE;
            if text.contains(variable) {
                self.record.add(path, Item::Text(variable.to_owned()));
            }
            return Ok(());
        }
        if !text.contains('\n') {
            text = text.replace('\r', "\n");
        }
        self.record
            .add(path, Item::Text(crate::artifact::condense(path, text)));
        Ok(())
    }

    fn compressed(
        &self,
        place: Place,
        codec: Codec,
        reader: &mut dyn Read,
        origin: &Origin,
    ) -> io::Result<()> {
        let mut decoder = codec.decoder(reader)?;
        let mut start = [0; SNIFF_BYTES];
        let len = fill(&mut decoder, &mut start)?;
        // The name is the compressed file's, and promises nothing of what is inside.
        match Content::of("", &start[..len]) {
            Content::Other(_) if place.path.is_empty() => self
                .record
                .add("", Item::Other("a compressed file with no code in it")),
            Content::Other(_) => {}
            content => {
                let inner = Place {
                    depth: place.depth + u32::from(matches!(content, Content::Compressed(_))),
                    ..place
                };
                let origin = Origin::Decoded(origin, codec);
                self.content(
                    inner,
                    content,
                    Data::Stream(&mut start[..len].chain(&mut decoder), None, &origin),
                )?;
                // The checksum comes last.
                place.budget.drain(&mut decoder)?;
            }
        }
        Ok(())
    }

    /// Reads `data` forwards, and reports that as progress if it is a file on disk or a member of one.
    fn metered<'d>(&'d self, place: Place, data: Positional<'d>) -> origin::Metered<'d> {
        origin::Metered::new(
            data,
            if place.depth <= 1 {
                self.scanner.progress
            } else {
                &()
            },
        )
    }
}

/// Reads until `buffer` is full or the data ends.
fn fill(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut len = 0;
    while len < buffer.len() {
        match reader.read(&mut buffer[len..])? {
            0 => break,
            count => len += count,
        }
    }
    Ok(len)
}

fn read_to_limit(reader: &mut dyn Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

fn too_large(limit: u64) -> io::Error {
    invalid(format_args!(
        "it would have to be held in memory, and is larger than {} MiB, which is the limit",
        limit >> 20
    ))
}
