//! Symbol versions, as glibc's loader checks them. Source: glibc `elf/dl-version.c`.

use crate::{Member, Need};

impl Member {
    /// The versions that `need` asks for and it does not define, HIP's aside. Of a library that
    /// defines none at all, the loader only warns.
    #[doc(hidden)]
    pub fn lacks_versions<'a>(&'a self, need: &'a Need) -> impl Iterator<Item = &'a str> {
        let has_any = !self.symbol_versions.is_empty() || !self.hip_symbol_versions.is_empty();
        let needed = need.symbol_versions.iter().map(String::as_str);
        needed.filter(move |it| has_any && !self.symbol_versions.contains(*it))
    }
}
