//! Files under a real folder, which is `/` for the running machine.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;

use rustix::fs::{Access, AtFlags, CWD, accessat};

use super::{Entry, Files, Unreadable};

/// A sysfs file holds a page at most. This allows for large pages, and stops at an endless file.
const LONGEST: usize = 64 << 10;

pub(crate) struct Folder(pub(crate) PathBuf);

fn cause(error: io::Error) -> Unreadable {
    match error.raw_os_error() {
        Some(libc::ENOENT | libc::ENOTDIR | libc::ENODEV) => Unreadable::Missing,
        Some(libc::EACCES) => Unreadable::Denied,
        Some(libc::EPERM | libc::EINVAL | libc::EOPNOTSUPP | libc::EBUSY | libc::ENODATA) => {
            Unreadable::Declined
        }
        _ => Unreadable::Other(error.to_string()),
    }
}

impl Files for Folder {
    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        // Not blocking, so that a pipe in a copied tree cannot hang us.
        let mut file = OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK)
            .open(self.0.join(path))
            .map_err(cause)?;
        // sysfs gives a whole file in one read, so a short read is the end.
        let mut page = [0; 4096];
        let length = file.read(&mut page).map_err(cause)?;
        let mut bytes = page[..length].to_vec();
        if length == page.len() {
            file.take(LONGEST as u64)
                .read_to_end(&mut bytes)
                .map_err(cause)?;
        }
        match bytes.len() > LONGEST {
            true => Err(Unreadable::Other(
                "it is longer than any sysfs file".to_owned(),
            )),
            false => Ok(bytes),
        }
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Unreadable> {
        let entries = fs::read_dir(self.0.join(path)).map_err(cause)?;
        Ok(entries
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .collect())
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        let full = self.0.join(path);
        let metadata = match fs::metadata(&full).map_err(cause) {
            Ok(metadata) => metadata,
            Err(Unreadable::Missing) => return Some(Entry::default()),
            Err(_) => return None,
        };
        let mut entry = Entry {
            exists: true,
            ..Entry::default()
        };
        if path.starts_with("dev/") && !metadata.is_dir() {
            // The kernel answers for groups, ACLs and a container's device rules alike, and
            // unlike opening the device, asking does not wake the GPU.
            let access = accessat(
                CWD,
                &full,
                Access::READ_OK | Access::WRITE_OK,
                AtFlags::empty(),
            );
            entry.usable = Some(access.is_ok());
            entry.mode = Some(metadata.mode() & 0o777);
            entry.gid = Some(metadata.gid());
        }
        Some(entry)
    }
}
