//! A reader that tells when its stream has been open for a while.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

/// How long bytes are held before they are explained. The rest of a traceback comes within this.
const PATIENCE: Duration = Duration::from_millis(500);
const PIECE_BYTES: usize = 64 << 10;

/// Fails with `WouldBlock` once the bytes that it gave since the last such failure are [`PATIENCE`] old.
pub(super) struct Pauses {
    pieces: Receiver<io::Result<Vec<u8>>>,
    piece: Cursor<Vec<u8>>,
    due: Option<Instant>,
}

impl Pauses {
    /// Reads and decompresses `input` on a thread of its own, which ends with the input or with this reader.
    pub(super) fn new(input: impl Read + Send + 'static) -> Self {
        let (sender, pieces) = sync_channel(8);
        std::thread::spawn(move || {
            let pump = || {
                let mut input = rocmkit_scan::decompressed(input)?;
                loop {
                    let mut piece = vec![0; PIECE_BYTES];
                    match input.read(&mut piece) {
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                        len => piece.truncate(len?),
                    }
                    if piece.is_empty() || sender.send(Ok(piece)).is_err() {
                        return Ok(());
                    }
                }
            };
            pump().or_else(|error| sender.send(Err(error))).ok();
        });
        Self {
            pieces,
            piece: Cursor::default(),
            due: None,
        }
    }
}

impl Read for Pauses {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.position() == self.piece.get_ref().len() as u64 {
            let next = match self.due.map(|it| it.checked_duration_since(Instant::now())) {
                None => self.pieces.recv().map_err(RecvTimeoutError::from),
                Some(Some(left)) => self.pieces.recv_timeout(left),
                Some(None) => Err(RecvTimeoutError::Timeout),
            };
            match next {
                Ok(piece) => self.piece = Cursor::new(piece?),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => {
                    self.due = None;
                    return Err(io::ErrorKind::WouldBlock.into());
                }
            }
            self.due.get_or_insert_with(|| Instant::now() + PATIENCE);
        }
        self.piece.read(buffer)
    }
}
