//! The rules of a verdict, a module each. `docs/check.md` states them.

mod advisories;
mod bundles;
mod dependencies;
mod guards;
mod installed_code;
mod kernel_files;
mod libraries;
mod other_builds;
mod platform;
mod pools;
mod processes;
mod selection;
