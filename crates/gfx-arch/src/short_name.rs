//! The form in which product names are compared.

/// A name cut down to what tells products apart: `AMD Radeon(TM) RX 7900 XTX` is `7900xtx`.
#[derive(Clone, Copy)]
pub(crate) struct ShortName {
    bytes: [u8; Self::CAPACITY],
    start: u8,
    end: u8,
}

impl ShortName {
    const CAPACITY: usize = 46;
    pub(crate) const EMPTY: Self = Self {
        bytes: [0; Self::CAPACITY],
        start: 0,
        end: 0,
    };

    /// `None` if the name is too long to be a product's.
    pub(crate) const fn new(name: &str) -> Option<Self> {
        let mut bytes = [0; Self::CAPACITY];
        let mut len = 0;
        let mut rest = name.as_bytes();
        while let [c, tail @ ..] = rest {
            rest = tail;
            if c.is_ascii_alphanumeric() {
                if len == Self::CAPACITY {
                    return None;
                }
                bytes[len] = c.to_ascii_lowercase();
                len += 1;
            } else if let (
                b'(',
                [b'T' | b't', b'M' | b'm', b')', after @ ..] | [b'R' | b'r', b')', after @ ..],
            ) = (c, tail)
            {
                rest = after;
            }
        }
        let mut start = 0;
        loop {
            start += match bytes.split_at(len).0.split_at(start).1 {
                [b'a', b'm', b'd', ..] => 3,
                [b'r', b'a', b'd', b'e', b'o', b'n', ..] => 6,
                [b'i', b'n', b's', b't', b'i', b'n', b'c', b't', ..] => 8,
                [b'r', b'y', b'z', b'e', b'n', b'a', b'i', ..] => 5,
                [b'r', b'x', ..] | [b'a', b'i', b'p', b'r', b'o', ..] => 2,
                // "Pro" stays where it matters: the Pro 5600M and the RX 5600M differ in target.
                [b'p', b'r', b'o', b'w' | b'r', ..] | [b'p', b'r', b'o', b'v', b'0'..=b'9', ..] => {
                    3
                }
                _ => break,
            };
        }
        len -= match bytes.split_at(len).0.split_at(start).1 {
            [.., b'g', b'r', b'a', b'p', b'h', b'i', b'c', b's'] => 8,
            [.., b's', b'e', b'r', b'i', b'e', b's'] => 6,
            [.., b'i', b'g', b'p', b'u'] => 4,
            [.., b'o', b'a', b'm'] => 3,
            [.., b'v' | b'h', b'f'] => 2,
            _ => 0,
        };
        Some(Self {
            bytes,
            start: start as u8,
            end: len as u8,
        })
    }

    const fn as_bytes(&self) -> &[u8] {
        self.bytes
            .split_at(self.end as usize)
            .0
            .split_at(self.start as usize)
            .1
    }

    pub(crate) fn as_str(&self) -> &str {
        str::from_utf8(self.as_bytes()).expect("only ASCII is kept")
    }

    pub(crate) const fn hash(&self) -> u32 {
        let (mut hash, mut rest) = (0u32, self.as_bytes());
        while let [c, tail @ ..] = rest {
            (hash, rest) = (hash.wrapping_mul(131).wrapping_add(*c as u32), tail);
        }
        hash
    }
}
