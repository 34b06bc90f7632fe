//! rustdoc's JSON of all the libraries, with the links between them followed.

use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rustdoc_types::{
    Attribute, Crate, FORMAT_VERSION, GenericArg, GenericArgs, Id, Item, ItemEnum, ItemKind, Type,
};
use xshell::{Shell, cmd};

use crate::packages::Package;

/// JSON output is unstable. Given to cargo itself, the variable would rebuild the dependencies.
const RUSTDOC: &str = "#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc \"$@\"\n";
const FLAGS: &str =
    "-Zunstable-options --output-format=json --document-hidden-items --cap-lints=allow";

/// An item, as the crate of that index numbers it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Ref(pub(super) usize, pub(super) Id);

impl Ref {
    /// Another number of the same crate's.
    pub(super) fn beside(self, id: Id) -> Self {
        Self(self.0, id)
    }
}

pub(super) struct Docs {
    pub(super) crates: Vec<Crate>,
    /// Each item of these crates, by the place of its definition.
    defined: HashMap<(Vec<String>, ItemKind), Ref>,
}

fn folder(sh: &Shell) -> Result<PathBuf> {
    let target = sh.var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(sh.create_dir(target)?.join("doc"))
}

/// Has rustdoc write the JSON of these libraries. Each gets the features that the others ask for.
pub(super) fn write(sh: &Shell, libraries: &[Package], with_features: bool) -> Result<()> {
    let out = folder(sh)?;
    let rustdoc = out.with_file_name("rustdoc-json");
    sh.write_file(&rustdoc, RUSTDOC)?;
    fs::set_permissions(&rustdoc, Permissions::from_mode(0o755))?;

    let mut doc = cmd!(sh, "cargo doc --quiet --no-deps --lib")
        .env("RUSTDOC", &rustdoc)
        .env("RUSTDOCFLAGS", FLAGS);
    for library in libraries {
        // Cargo runs rustdoc only if the HTML is missing or old.
        sh.remove_path(out.join(library.crate_name()))?;
        doc = doc.args(["--package", &library.name]);
        doc = doc.args(library.api_features().filter(|_| with_features));
    }
    Ok(doc.quiet().run()?)
}

impl Docs {
    /// Reads what was last written of each.
    pub(super) fn read(sh: &Shell, libraries: &[Package]) -> Result<Self> {
        let out = folder(sh)?;
        let (mut crates, mut defined) = (Vec::new(), HashMap::new());
        for (index, library) in libraries.iter().enumerate() {
            let file = out.join(library.crate_name() + ".json");
            let docs: Crate = serde_json::from_str(&sh.read_file(&file)?).with_context(|| {
                let file = file.display();
                format!(
                    "{file} is not of format {FORMAT_VERSION}: update rustdoc-types to this Rust's"
                )
            })?;
            for (&id, place) in docs.paths.iter().filter(|(_, it)| it.crate_id == 0) {
                defined.insert((place.path.clone(), place.kind), Ref(index, id));
            }
            crates.push(docs);
        }
        Ok(Self { crates, defined })
    }

    /// The item, in the crate that defines it. `None` if that is not one of these.
    pub(super) fn find(&self, at: Ref) -> Option<(Ref, &Item)> {
        let own = |at: Ref| {
            let item = self.crates[at.0].index.get(&at.1)?;
            (item.crate_id == 0).then_some((at, item))
        };
        own(at).or_else(|| {
            let place = self.crates[at.0].paths.get(&at.1)?;
            own(*self.defined.get(&(place.path.clone(), place.kind))?)
        })
    }

    /// The same, and through each alias that only renames one of these crates' types.
    pub(super) fn find_renamed(&self, at: Ref) -> Option<(Ref, &Item)> {
        let (at, item) = self.find(at)?;
        if let ItemEnum::TypeAlias(alias) = &item.inner
            && let Type::ResolvedPath(target) = &alias.type_
        {
            let given = match target.args.as_deref() {
                Some(GenericArgs::AngleBracketed { args, .. }) => &args[..],
                _ => &[],
            };
            let given = given.iter().map(|it| match it {
                GenericArg::Lifetime(name) | GenericArg::Type(Type::Generic(name)) => Some(name),
                _ => None,
            });
            if given.eq(alias.generics.params.iter().map(|it| Some(&it.name))) {
                return self.find_renamed(at.beside(target.id)).or(Some((at, item)));
            }
        }
        Some((at, item))
    }

    /// Where the item is defined, from its crate's name on.
    pub(super) fn place(&self, at: Ref) -> &[String] {
        let place = self.crates[at.0].paths.get(&at.1);
        place.map_or(&[], |it| &it.path)
    }

    /// The items of these numbers, without the hidden ones.
    pub(super) fn shown<'a>(&'a self, at: Ref, ids: &'a [Id]) -> impl Iterator<Item = &'a Item> {
        let items = ids.iter().filter_map(move |&id| self.find(at.beside(id)));
        items.map(|(_, item)| item).filter(|it| !is_hidden(it))
    }
}

pub(super) fn is_hidden(item: &Item) -> bool {
    let hides = |it: &Attribute| matches!(it, Attribute::Other(text) if text == "#[doc(hidden)]");
    item.attrs.iter().any(hides)
}
