//! Embeds a dependency's shared library in a program, because `cargo install` installs programs only.

use std::env::{self, consts::DLL_EXTENSION};
use std::path::Path;

use proc_macro::TokenStream;

/// The bytes of the `cdylib` of the dependency with this crate name, as a `&'static [u8]`.
///
/// The dependency must have the crate types `rlib` and `cdylib`, and the caller must be a program:
/// cargo finishes both files before it compiles one, and names the first in rustc's arguments.
/// The slice is empty where no shared library is built, as under `cargo check` or for a static target.
#[proc_macro]
pub fn shared_library(name: TokenStream) -> TokenStream {
    let argument = format!("{name}=");
    let library = env::args_os()
        .filter_map(|it| Some(it.to_str()?.strip_prefix(&argument)?.to_owned()))
        .filter(|it| it.ends_with(".rlib"))
        .map(|rlib| Path::new(&rlib).with_extension(DLL_EXTENSION))
        .find_map(|library| library.canonicalize().ok());
    let code = match library {
        Some(library) => format!("include_bytes!({library:?}).as_slice()"),
        None => "b\"\".as_slice()".to_owned(),
    };
    code.parse().expect("an expression")
}
