//! `rocmkit targets`: one list, filtered and written in a build's syntax.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use gfx_arch::emit::{self, Prefix};
use gfx_arch::{Filtered, ListParser, Remark, TargetList};
use rocm_version::Status;
use rocmkit_compat::Device;
use rocmkit_compat::targets::{Config, Filters, NamedList};
use serde_json::json;

use crate::machine::MachineArgs;
use crate::ui::{Exit, Ui};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Targets, TheRock families or `native`; @NAME for a list of rocmkit.toml; - for standard
    /// input. Without it, the default list of rocmkit.toml
    list: Vec<String>,
    /// Keep only these targets
    #[arg(long, value_name = "LIST")]
    allow: Vec<String>,
    /// Keep only targets with these capabilities (mfma, wmma, fp8, wave32, ...) or libraries
    /// (rocblas, hipblaslt, ck, ck-gemm, rocwmma, aotriton)
    #[arg(long, value_name = "NAME,...")]
    needs: Vec<String>,
    /// The syntax to write
    #[arg(long, value_name = "SYNTAX", default_value = "list")]
    emit: Syntax,
    /// What the header's names for the list start with, in place of `rocmkit`
    #[arg(long, value_name = "NAME")]
    prefix: Option<Prefix>,
    /// The rocmkit.toml to read, in place of the nearest one
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Syntax {
    /// gfx90a;gfx942
    List,
    /// --offload-arch arguments for clang or hipcc
    Flags,
    /// set() commands for a CMakeLists.txt to include
    Cmake,
    /// export commands for a shell
    Env,
    /// A CI matrix with a job for each target
    Json,
    /// A header for C, C++ and HIP
    Header,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> Result<Exit> {
    ensure!(
        args.prefix.is_none() || args.emit == Syntax::Header,
        "--prefix goes with --emit header"
    );
    let source = Source::of(
        &args.list.join(" "),
        args.list.is_empty(),
        args.config.as_deref(),
    )?;
    let mut filters = source.filters.clone();
    if let Some(rocm) = args.machine.spec().named_rocm() {
        ensure!(
            rocm.status() != Status::NeverExisted,
            "there is no ROCm {rocm}"
        );
        filters = filters.rocm(rocm);
    }
    if let Some(rocm) = filters.release().filter(|it| it.is_newer_than_known()) {
        ui.warning(format_args!(
            "ROCm {rocm} is newer than known; the newest known release's facts are assumed"
        ));
    }
    if !args.allow.is_empty() {
        let allowed = parse(&args.allow.join("\n"), &filters, &args.machine);
        filters = filters.allow(allowed.context("in --allow")?);
    }
    for word in args.needs.iter().flat_map(|it| ListParser::words(it)) {
        filters = filters.need(word.parse().context("in --needs")?);
    }

    let given = source.parse(&filters, &args.machine)?;
    let filtered = filters.apply(&given);
    report(&filtered, ui);
    let kept = filtered.kept();
    let output = (!kept.is_empty()).then(|| write(kept, args));
    if ui.wants_json() {
        let remark =
            |it: &Remark| json!({ "target": it.target().to_string(), "reason": it.reason() });
        ui.json(&json!({
            "targets": Vec::from_iter(kept.iter().map(|it| it.to_string())),
            "dropped": Vec::from_iter(filtered.dropped().iter().map(remark)),
            "warnings": Vec::from_iter(filtered.doubts().iter().map(remark)),
            "output": output,
        }))?;
    } else if let Some(output) = &output {
        ui.line(output.trim_end());
    }
    if kept.is_empty() {
        ui.error(if given.is_empty() {
            "the list is empty"
        } else {
            "no target is left"
        });
        return Ok(Exit::No);
    }
    Ok(Exit::Yes)
}

/// The targets that an argument such as that of `check --expect` stands for: a list, or `@NAME`.
pub(super) fn resolve(argument: &str, machine: &MachineArgs) -> Result<TargetList> {
    let source = Source::of(argument, false, None)?;
    let given = source.parse(&source.filters, machine)?;
    let kept = source.filters.apply(&given).kept().clone();
    ensure!(!kept.is_empty(), "the list holds no target");
    Ok(kept)
}

fn report(filtered: &Filtered, ui: &mut Ui) {
    for remark in filtered.dropped() {
        ui.note(format_args!("dropped {remark}"));
    }
    for remark in filtered.doubts() {
        ui.warning(format_args!("kept {remark}"));
    }
}

fn write(list: &TargetList, args: &Args) -> String {
    match args.emit {
        Syntax::List => list.to_string(),
        Syntax::Flags => emit::flags(list).join(" "),
        Syntax::Cmake => emit::cmake(list),
        Syntax::Env => emit::env(list),
        Syntax::Json => emit::json(list),
        Syntax::Header => emit::header(list, &args.prefix.clone().unwrap_or_default()),
    }
}

/// Parses a list, and looks at the machine only if the list says `native`.
fn parse(text: &str, filters: &Filters, machine: &MachineArgs) -> Result<TargetList> {
    let mut parser = filters.parser();
    if ListParser::wants_devices(text) {
        parser = parser.native(
            machine
                .spec()
                .read()?
                .devices()
                .iter()
                .filter_map(Device::target),
        );
    }
    Ok(parser.parse(text)?)
}

/// An unparsed list, with the filters that come with it.
struct Source {
    text: String,
    /// The environment variable that gave the text.
    variable: Option<String>,
    filters: Filters,
}

impl Source {
    fn of(argument: &str, use_default: bool, config: Option<&Path>) -> Result<Self> {
        let name = argument.trim().strip_prefix('@');
        if name.is_none() && !use_default {
            ensure!(
                config.is_none(),
                "--config goes with @NAME, or with no list"
            );
            let text = match argument {
                "-" => read_text(io::stdin()).context("cannot read standard input")?,
                _ => argument.to_owned(),
            };
            return Ok(Self {
                text,
                variable: None,
                filters: Filters::new(),
            });
        }
        let list = named_list(name, config)?;
        let (text, variable) =
            list.source(|name| Some(env::var_os(name)?.to_string_lossy().into_owned()));
        Ok(Self {
            text,
            variable: variable.map(str::to_owned),
            filters: list.filters().clone(),
        })
    }

    fn parse(&self, filters: &Filters, machine: &MachineArgs) -> Result<TargetList> {
        let list = parse(&self.text, filters, machine);
        match &self.variable {
            Some(variable) => list.with_context(|| format!("in {variable}")),
            None => list,
        }
    }
}

fn named_list(name: Option<&str>, path: Option<&Path>) -> Result<NamedList> {
    let path = path.map_or_else(nearest_config, |it| Ok(it.to_owned()))?;
    let shown = path.display();
    let text = fs::File::open(&path)
        .map_err(Into::into)
        .and_then(read_text);
    let config = Config::parse(&text.with_context(|| format!("cannot read {shown}"))?)
        .map_err(|error| anyhow::anyhow!("{shown}:{}: {}", error.line(), error.message()))?;
    if let Some(list) = name.map_or_else(|| config.default_list(), |name| config.list(name)) {
        return Ok(list.clone());
    }
    let names: Vec<_> = config
        .lists()
        .iter()
        .map(|it| format!("@{}", it.name()))
        .collect();
    ensure!(
        !names.is_empty(),
        "{shown} has no lists; add a [lists.default] table"
    );
    bail!(
        "{shown} has no list `{}`; it has {}",
        name.unwrap_or("default"),
        names.join(", ")
    )
}

/// The `rocmkit.toml` of this folder or the nearest one above it, as a relative path.
fn nearest_config() -> Result<PathBuf> {
    let depth = env::current_dir()?.ancestors().count();
    (0..depth)
        .map(|up| PathBuf::from("../".repeat(up) + Config::FILE_NAME))
        .find(|path| path.is_file())
        .context("there is no rocmkit.toml in this folder or above; give a list such as \"gfx90a;gfx942\"")
}

fn read_text(reader: impl Read) -> Result<String> {
    const LIMIT: u64 = 1 << 20;
    let mut bytes = Vec::new();
    reader.take(LIMIT + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LIMIT, "it is larger than 1 MiB");
    let text = rocm_version::decode(&bytes);
    ensure!(!text.contains('\0'), "it is not text; save it as UTF-8");
    Ok(text)
}
