//! Static archives, read forwards a member at a time. (`object` wants to seek.)

use object::archive::Header;

use crate::error::{Error, Result, ensure};
use crate::source::View;
use crate::state::ReadState;
use crate::{Binary, Container, Format};

pub(crate) const MAGIC: &[u8] = b"!<arch>\n";

/// Reads each ELF member with `read_member`.
pub(crate) fn read(
    state: &mut ReadState,
    view: &mut View,
    read_member: fn(&mut ReadState, &mut View) -> Result<Option<Binary>>,
) -> Result<Binary> {
    let mut archive = Binary::new(Format::StaticArchive);
    let mut long_names = Vec::new();
    let mut position = MAGIC.len() as u64;
    let mut last_indexed = 0;
    while position < view.len() {
        let header: Header = view.get(position, "a member's header")?;
        ensure!(
            &header.terminator == b"`\n",
            "there is no member at byte {position}"
        );
        let size = number(&header.size)
            .ok_or_else(|| Error::damaged("a member's size is not a number"))?;
        let mut member = view.slice(position + 60, size, "a member")?;
        if header.name.starts_with(b"/ ") && position == MAGIC.len() as u64 {
            last_indexed = last_member_in_index(&mut member)?;
        } else if header.name.starts_with(b"//") {
            long_names = member.bytes(0, size, "the member names")?.to_vec();
        } else if member.peek(0, 4)? == b"\x7fELF" {
            let name = member_name(&header, &long_names);
            let object = read_member(state, &mut member)
                .map_err(|error| error.within(format_args!("member {name}")))?;
            let Binary {
                cpu,
                containers,
                foreign,
                ..
            } = object.unwrap_or(Binary::new(Format::ElfObject));
            archive.cpu = archive.cpu.or(cpu);
            archive
                .containers
                .extend(containers.into_iter().map(|it| Container {
                    name: Some(name.clone()),
                    ..it
                }));
            foreign
                .into_iter()
                .for_each(|foreign| archive.note_foreign(foreign));
        }
        position = (position + 60 + size).next_multiple_of(2);
    }
    // Nothing else shows a cut between two members.
    ensure!(
        last_indexed < view.len(),
        "its index names a member past its end (cut short?)"
    );
    Ok(archive)
}

/// The highest member offset in a GNU symbol index: a big-endian count, then that many offsets.
fn last_member_in_index(index: &mut View) -> Result<u64> {
    const INDEX: &str = "the symbol index";
    let count = u32::from_be_bytes(index.get(0, INDEX)?);
    let offsets: &[[u8; 4]] = index.table(4, count.into(), INDEX)?;
    Ok(offsets
        .iter()
        .map(|&offset| u32::from_be_bytes(offset).into())
        .max()
        .unwrap_or(0))
}

fn number(field: &[u8]) -> Option<u64> {
    str::from_utf8(field).ok()?.trim_end().parse().ok()
}

fn member_name(header: &Header, long_names: &[u8]) -> String {
    let long = header
        .name
        .strip_prefix(b"/")
        .and_then(number)
        .and_then(|offset| long_names.get(offset as usize..));
    let field = long.unwrap_or(&header.name);
    let name = field[..field.len().min(256)]
        .split(|&byte| byte == b'\n')
        .next()
        .unwrap_or_default();
    String::from_utf8_lossy(name)
        .trim_end_matches([' ', '/'])
        .to_owned()
}
