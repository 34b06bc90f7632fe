//! Hands each file to the reader of its format.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::Path;

use rocmkit_binary::{Positional, Reader};

use super::budget::Budget;
use super::codec::Codec;
use super::held::Held;
use super::origin::{Metered, Origin};
use super::place::{Data, Place, after, sniffed};
use super::record::Record;
use super::replay::Replay;
use super::sniff::{self, Container, Content};
use super::{code, cpio, deb, invalid, rpm, seven_zip, sif, squashfs, tar, too_large, unread, zip};
use crate::listing::Item;
use crate::names::{self, Treatment};
use crate::{Progress, kernel_folder, limits};

/// More than an image's configuration has. Larger JSON is data, and is passed over.
const CONFIGURATION_BYTES: u64 = 1 << 20;

const MISNAMED: &str = "named like an archive, but of a format";

/// The reading of one input.
pub(super) struct Walk<'a> {
    pub(super) reader: Reader,
    pub(super) progress: &'a dyn Progress,
    pub(super) record: Record,
    input_name: String,
    /// Whether it opens only Python, and keeps only the files that name rocBLAS's variable.
    pub(super) reads_python: bool,
    /// The archives to pass over. Until a first pass has shown which are only data, their places are a guess.
    pub(super) data: Option<&'a HashSet<String>>,
    /// What to read of an input that lies on a server, where going back and forth is costly.
    pub(super) depth: Option<&'a Depth>,
}

/// How much of a zip is read.
#[derive(Debug)]
pub enum Depth {
    /// Its directory and its metadata.
    Listing,
    /// All but these members.
    Without(HashSet<String>),
}

impl Depth {
    pub(super) fn leaves(&self, path: &str) -> bool {
        match self {
            // In a wheel, `RECORD` only says which archives are data.
            Self::Listing => {
                names::treatment(path) == Treatment::Sniff || names::file_name(path) == "RECORD"
            }
            Self::Without(paths) => paths.contains(path),
        }
    }
}

/// What an archive says of one of its entries.
pub(super) enum Entry<'a> {
    File,
    Link(&'a [u8]),
    /// Another name of the entry with this name.
    Alias(&'a [u8]),
    /// A folder, a device or the like.
    Other,
}

impl<'a> Walk<'a> {
    pub(super) fn new(reader: Reader, progress: &'a dyn Progress, path: &Path) -> Self {
        Self {
            reader,
            progress,
            record: Record::default(),
            input_name: path.to_string_lossy().into_owned(),
            reads_python: false,
            data: None,
            depth: None,
        }
    }

    /// Reads the input, which is one file, and has `path` in the listing.
    pub(super) fn whole(&self, path: &str, data: Positional) -> io::Result<()> {
        self.progress.found(data.len());
        let place = Place {
            path,
            depth: 0,
            in_system: false,
            budget: &Budget::for_file(data.len()),
        };
        self.file(place, Data::Seekable(data)).map(drop)
    }

    pub(super) fn report<T>(&self, path: &str, result: io::Result<T>) {
        match result {
            Ok(_) => {}
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                self.record.add(path, Item::Unread(error.to_string()))
            }
            Err(error) => self.record.add(path, Item::Problem(error.to_string())),
        }
    }

    pub(super) fn name<'p>(&'p self, path: &'p str) -> &'p str {
        match path {
            "" => &self.input_name,
            path => path,
        }
    }

    /// Notes that the folder or archive at `path` is a root file system.
    pub(super) fn note_system(&self, path: &str) {
        self.record
            .add(&names::join(path, names::SANDBOX_MARK), Item::Name);
    }

    /// Notes an entry of the archive at `place`. Returns its path if it is a file that is to be opened.
    pub(super) fn entry(
        &self,
        place: Place,
        name: &[u8],
        entry: Entry,
    ) -> io::Result<Option<String>> {
        self.record.hold(0)?;
        let path = names::member_path(place.path, name);
        if path.len() > limits::NAME_BYTES
            || matches!(entry, Entry::Link(it) | Entry::Alias(it) if it.len() > limits::NAME_BYTES)
        {
            return Err(invalid(format_args!(
                "a name in it is longer than {} bytes, which is the limit",
                limits::NAME_BYTES
            )));
        }
        for folder in [&path, names::parent(&path)] {
            if names::file_name(folder) == names::SANDBOX_MARK {
                self.note_system(names::parent(folder));
            }
        }
        match entry {
            _ if path.trim_end_matches('/') == place.path => {}
            Entry::Link(target) => self.record.add(&path, Item::Link(names::text(target))),
            Entry::Other => {}
            _ if !self.wants(&path) => {}
            Entry::Alias(first) => {
                let first = names::member_path(place.path, first);
                self.record.add(&path, Item::Alias(first));
            }
            Entry::File => return Ok(Some(path)),
        }
        Ok(None)
    }

    /// Notes a file whose name says all. Returns whether it is to be opened.
    pub(super) fn wants(&self, path: &str) -> bool {
        let treatment = names::treatment(path);
        if treatment == Treatment::Name {
            self.record.add(path, Item::Name);
        }
        matches!(treatment, Treatment::Text | Treatment::Sniff)
            || self.reads_python && path.ends_with(".py")
    }

    /// Reads a member of the archive at `place`, and notes what is wrong with it.
    pub(super) fn member(&self, place: Place, path: &str, data: Data) {
        self.report(path, self.file(place.member(path), data));
    }

    /// Reads a file of any kind. Returns whether it was of interest.
    pub(super) fn file(&self, place: Place, data: Data) -> io::Result<bool> {
        sniffed(data, |start, data| {
            match self.is_of_interest(place.path, start)? {
                Some(content) => self.content(place, content, start, data).map(|()| true),
                None => Ok(false),
            }
        })
    }

    /// Whether a file that starts so is worth going on with. Notes those that are not what they claim.
    pub(super) fn is_of_interest(&self, path: &str, start: &[u8]) -> io::Result<Option<Content>> {
        let what = match Content::of(path, start) {
            _ if self.reads_python && path.ends_with(".py") => return Ok(Some(Content::Text)),
            content @ Content::Container(_) => return Ok(Some(content)),
            _ if self.reads_python => return Ok(None),
            Content::Other(what) => what,
            content => return Ok(Some(content)),
        };
        let name = self.name(path);
        let is_archive = names::is_archive(name);
        if is_archive {
            self.record.archive(path, true);
        }
        // An empty tar, as some layers are.
        if what == sniff::BLANK && (names::is_blob(path) || name.ends_with(".tar")) {
            return Ok(Some(Content::Container(Container::Tar)));
        }
        let is_promised =
            names::promises_code(name) || path.is_empty() && names::input_promises_code(name);
        match () {
            () if sniff::is_harmless(what) && !path.is_empty() && !names::is_library(path) => {}
            () if sniff::is_harmless(what) && names::file_name(path).starts_with("._") => {}
            () if (is_promised || is_archive && what != sniff::UNKNOWN)
                && !sniff::is_harmless(what) =>
            {
                return Err(invalid(format_args!(
                    "it is {what}, not what its name says"
                )));
            }
            () if is_archive => return Err(unread(MISNAMED)),
            () if path.is_empty() => self.record.add(path, Item::Other(what.into())),
            () if names::is_library(path) || kernel_folder::enclosing(path).is_some() => {
                self.record.add(path, Item::Name)
            }
            () => {}
        }
        Ok(None)
    }

    /// `data` starts with `start`.
    pub(super) fn content(
        &self,
        place: Place,
        content: Content,
        start: &[u8],
        data: Data,
    ) -> io::Result<()> {
        self.record.hold(0)?;
        match (content, data) {
            (Content::Json, Data::Seekable(data)) if data.len() > CONFIGURATION_BYTES => Ok(()),
            (Content::Json, Data::Stream(_, Some(len), _)) if len > CONFIGURATION_BYTES => Ok(()),
            (Content::Text | Content::Json, Data::Seekable(mut data)) => {
                self.text(place.path, &mut data)
            }
            (Content::Text | Content::Json, Data::Stream(reader, ..)) => {
                self.text(place.path, reader)
            }
            (Content::Code, data) => code::read(self, place, start, data),
            (Content::Container(container), data) => self.container(place, container, data),
            (Content::Other(_), _) => Ok(()),
        }
    }

    /// Notes an archive. Returns whether it is to be read, and is not only data where it lies.
    pub(super) fn enters(&self, place: Place) -> bool {
        let is_data = match self.data {
            Some(data) => data.contains(place.path),
            None => super::data::seems_so(place.path, place.in_system),
        };
        self.record.archive(place.path, !is_data);
        !is_data
    }

    fn container(&self, place: Place, container: Container, data: Data) -> io::Result<()> {
        if !matches!(container, Container::Compressed(_)) && !self.enters(place) {
            return Ok(());
        }
        self.open(place, container, data)
    }

    pub(super) fn open(&self, place: Place, container: Container, data: Data) -> io::Result<()> {
        if place.depth >= limits::NESTING {
            return Err(invalid(format_args!(
                "archives are nested more than {} deep, which is the limit",
                limits::NESTING
            )));
        }
        match (container, data) {
            (Container::Foreign(what), _) => Err(unread(format_args!("{what},"))),
            (Container::Script(offset), data) => after(data, offset, |data| {
                self.file(place.payload(), data).map(drop)
            }),
            (Container::Tar, data) => tar::read(self, place, data),
            (Container::Compressed(codec), data) => self.streamed(place, data, |reader, origin| {
                self.compressed(place, codec, reader, origin)
            }),
            (Container::Cpio, data) => self.streamed(place, data, |reader, origin| {
                cpio::read(self, place, reader, origin, &[])
            }),
            (Container::Rpm, data) => self.streamed(place, data, |reader, origin| {
                rpm::read(self, place, reader, origin)
            }),
            (Container::Zip, Data::Seekable(data)) => {
                zip::read(self, place, data, self.depth.is_some())
            }
            (Container::Zip, Data::Stream(reader, size, origin)) => {
                let replay = Replay::new(reader, size, origin, place.budget)?;
                let data = Positional::new(&replay, replay.end.len);
                zip::read(self, place, data, replay.is_sequential())
            }
            (Container::Deb, Data::Seekable(data)) => deb::read(self, place, data),
            (Container::SevenZip, Data::Seekable(data)) => seven_zip::read(self, place, data),
            (Container::Sif, Data::Seekable(data)) => sif::read(self, place, data),
            (Container::Squashfs, Data::Seekable(data)) => squashfs::read(self, place, data),
            (container, Data::Stream(reader, size, _)) => {
                let held = Held::whole(reader, size, place.budget)?;
                self.open(
                    place,
                    container,
                    Data::Seekable(Positional::new(&held, held.len)),
                )
            }
        }
    }

    fn text(&self, path: &str, reader: &mut dyn Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        if reader
            .take(limits::TEXT_BYTES + 1)
            .read_to_end(&mut bytes)? as u64
            > limits::TEXT_BYTES
        {
            return Err(too_large(limits::TEXT_BYTES));
        }
        let mut text = rocm_version::decode(&bytes);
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
        let start = sniff::start(&mut decoder);
        // The name is the compressed file's, and promises nothing of what is inside.
        let content = match start.as_ref().map(|it| Content::of("", it)) {
            Ok(Content::Other(sniff::BLANK | "empty"))
                if names::is_blob(place.path) || names::is_archive(self.name(place.path)) =>
            {
                Content::Container(Container::Tar)
            }
            Ok(Content::Other(_)) => {
                let verified = match codec {
                    // The most that a block holds. One wrong bit can turn all of it into anything.
                    Codec::Bzip2 => 48 << 20,
                    _ if start.is_ok_and(|it| it.contains(&0)) => 4 << 20,
                    _ => 0,
                };
                return self.compressed_data(place, (&mut decoder).take(verified));
            }
            Ok(content) => content,
            // It could be anything.
            Err(_) => Content::Code,
        };
        if !self.enters(place) {
            return Ok(());
        }
        let inner = match content {
            Content::Container(Container::Compressed(_)) => place.payload(),
            _ => place,
        };
        let (start, origin) = (start?, Origin::Decoded(origin, codec));
        let data = Data::Stream(&mut start.as_slice().chain(&mut decoder), None, &origin);
        self.content(inner, content, &start, data)?;
        // The checksum comes last.
        place.budget.drain(&mut decoder)
    }

    /// What is compressed is of no known format. Damage can make it look so, until a checksum tells.
    fn compressed_data(&self, place: Place, mut rest: io::Take<impl Read>) -> io::Result<()> {
        let is_archive = names::is_archive(self.name(place.path));
        if (rest.limit() > 0 || is_archive) && self.enters(place) {
            place.budget.drain(&mut rest)?;
            if is_archive {
                return Err(unread(MISNAMED));
            }
        }
        if place.path.is_empty() {
            let what = "a compressed file with no code in it";
            self.record.add("", Item::Other(what.into()));
        }
        Ok(())
    }

    /// Gives `read` the data as a stream.
    fn streamed(
        &self,
        place: Place,
        data: Data,
        read: impl FnOnce(&mut dyn Read, &Origin) -> io::Result<()>,
    ) -> io::Result<()> {
        match data {
            Data::Seekable(data) => read(&mut self.metered(place, data), &Origin::Data(data)),
            Data::Stream(reader, _, origin) => read(reader, origin),
        }
    }

    /// Reads `data` forwards, and reports that as progress if it is a file on disk or a member of one.
    pub(super) fn metered<'d>(&'d self, place: Place, data: Positional<'d>) -> Metered<'d> {
        match place.depth {
            0 | 1 => Metered::new(data, self.progress),
            _ => Metered::new(data, &()),
        }
    }
}
