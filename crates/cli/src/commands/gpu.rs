//! `rocmkit gpu`: the facts of one GPU, or a table of all targets.

mod json;

use gfx_arch::{Facts, Family, Gpu, MatrixCores, Override, Processor, Product};
use serde_json::json;

use self::json::to_json;
use crate::ui::{BOLD, DIM, Exit, Table, Ui, bytes, join, paint};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A target (gfx942), product ("RX 9070 XT"), PCI id (1002:744c) or family (gfx110X-all)
    #[arg(value_name = "NAME")]
    words: Vec<String>,
}

pub(crate) fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Exit> {
    let name = args.words.join(" ");
    if args.words.is_empty() {
        return list(Processor::known(), ui);
    }
    if let Some(family) = Family::new(name.trim()) {
        return list(family.members(), ui);
    }
    let gpu: Gpu = name.parse()?;
    if ui.wants_json() {
        ui.json(&to_json(gpu))?;
    } else {
        describe(gpu, ui);
    }
    Ok(Exit::Yes)
}

fn list(processors: impl Iterator<Item = Processor>, ui: &mut Ui) -> anyhow::Result<Exit> {
    if ui.wants_json() {
        let targets: Vec<_> = processors.map(|it| to_json(Gpu::from(it))).collect();
        ui.json(&json!({ "targets": targets }))?;
        return Ok(Exit::Yes);
    }
    let mut table = Table::new(&[
        "target",
        "family",
        "wave",
        "matrix",
        "fp8",
        "LDS",
        "for example",
    ]);
    for facts in processors.filter_map(Processor::facts) {
        let processor = facts.processor();
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "-".to_owned());
        let example = Product::with_processor(processor)
            .map(Product::name)
            .filter(|name| name.len() <= 15)
            .min_by_key(|name| name.len());
        table.row([
            processor.to_string(),
            facts.family().to_owned(),
            join(facts.wave_sizes(), "/"),
            or_dash(
                facts
                    .matrix()
                    .map(|it| format!("{} {}", it.kind(), it.generation())),
            ),
            or_dash(facts.fp8().map(|it| it.to_string())),
            lds(facts),
            example.unwrap_or_default().to_owned(),
        ]);
    }
    ui.table(&table);
    Ok(Exit::Yes)
}

fn lds(facts: &Facts) -> String {
    facts
        .lds_bytes()
        .map_or_else(|| "unknown".to_owned(), |size| bytes(size.into()))
}

/// Prints a labelled row, wrapped between items. A row with no items is left out.
fn row(ui: &mut Ui, label: &str, items: impl IntoIterator<Item = impl ToString>) {
    const LABEL: usize = 13;
    const ROOM: usize = 80 - LABEL - 3;
    let mut lines: Vec<String> = Vec::new();
    for item in items.into_iter().map(|it| it.to_string()) {
        match lines.last_mut() {
            Some(line) if line.len() + 2 + item.len() <= ROOM => *line += &format!(", {item}"),
            Some(line) => {
                line.push(',');
                lines.push(item);
            }
            None => lines.push(item),
        }
    }
    for (i, line) in lines.iter().enumerate() {
        let label = if i == 0 { label } else { "" };
        ui.line(format_args!(
            "  {}{line}",
            paint(DIM, format_args!("{label:LABEL$}"))
        ));
    }
}

fn describe(gpu: Gpu, ui: &mut Ui) {
    let processor = gpu.processor();
    let title = paint(BOLD, gpu);
    let Some(facts) = processor.facts() else {
        ui.line(format_args!(
            "{title}: newer than known, so its capabilities are unknown"
        ));
        row(ui, "nearest name", processor.nearest_known());
        return numbers(processor, ui);
    };
    let form = match gpu.integrated() {
        _ if processor.is_generic() => ", generic target",
        Some(true) => ", integrated",
        _ => "",
    };
    ui.line(format_args!("{title}: {}{form}", facts.family()));
    if let Some(product) = gpu.product() {
        let units = product
            .compute_units()
            .map(|it| format!("{it} compute units"));
        let pci = product.pci_devices().map(|it| format!("PCI 1002:{it:04x}"));
        row(
            ui,
            "product",
            units
                .into_iter()
                .chain(product.vram_bytes().map(bytes))
                .chain(pci),
        );
    }
    let others = facts.wave_sizes()[1..]
        .iter()
        .map(|it| format!("or {it} with -mwavefrontsize{it}"));
    row(
        ui,
        "wave size",
        std::iter::once(facts.wave_size().to_string()).chain(others),
    );
    match facts.matrix() {
        Some(cores) => matrix(cores, ui),
        None => row(ui, "matrix", ["none"]),
    }
    row(ui, "fp8", facts.fp8().map(|it| format!("{it} encoding")));
    row(ui, "LDS", [lds(facts) + " a workgroup"]);
    row(
        ui,
        "registers",
        [
            format!("{} a SIMD", bytes(facts.vgpr_file_bytes().into())),
            format!("up to {} VGPRs a wave", facts.max_vgprs()),
            format!("{} waves a SIMD", facts.max_waves_per_simd()),
        ],
    );
    row(ui, "capabilities", facts.capabilities());
    row(ui, "generic", facts.generic());
    row(ui, "members", processor.members());
    row(ui, "TheRock", Family::containing(processor));
    numbers(processor, ui);
    row(
        ui,
        "LLVM",
        [match (facts.first_llvm(), facts.last_llvm()) {
            (first, Some(last)) => format!("{first} to {last}"),
            (..=8, None) => "from 8 or earlier".to_owned(),
            (first, None) => format!("from {first}"),
        }],
    );
    overrides(processor, ui);
    if gpu.product().is_none() {
        row(
            ui,
            "products",
            Product::with_processor(processor).map(Product::name),
        );
    }
    row(ui, "note", facts.note());
    if ui.verbose() {
        let of_product = gpu.product().map_or(&[][..], Product::sources);
        row(
            ui,
            "sources",
            facts.source().split("; ").chain(of_product.iter().copied()),
        );
    }
}

fn matrix(cores: &MatrixCores, ui: &mut Ui) {
    let kind = cores.kind().to_string().to_uppercase();
    row(
        ui,
        "matrix",
        [format!("{kind}, generation {}", cores.generation())],
    );
    let mut instructions: Vec<_> = cores.instructions().collect();
    instructions.sort_by_key(|it| (it.input(), it.accumulator()));
    let types =
        |it: &gfx_arch::MatrixInstruction| format!("{} into {}", it.input(), it.accumulator());
    for group in
        instructions.chunk_by(|a, b| (a.input(), a.accumulator()) == (b.input(), b.accumulator()))
    {
        let shapes = group
            .iter()
            .map(|it| it.shape())
            .map(|(m, n, k)| format!("{m}x{n}x{k}"));
        row(
            ui,
            "",
            [format!("{:16} {}", types(group[0]), join(shapes, " "))],
        );
    }
}

fn numbers(processor: Processor, ui: &mut Ui) {
    let elf = processor
        .facts()
        .and_then(Facts::elf_machine)
        .map(|it| format!("ELF {it:#x}"));
    let kfd = processor.kfd_version().map(|it| format!("KFD {it}"));
    let version = processor.version().map(|it| format!("version {it}"));
    row(ui, "numbers", [elf, kfd, version].into_iter().flatten());
}

/// The overrides worth trying; with `--verbose`, the harmful ones too.
fn overrides(processor: Processor, ui: &mut Ui) {
    let mut pairs = Override::listed_for(processor);
    pairs.retain(|it| ui.verbose() || it.safety().is_worth_trying());
    for (i, group) in pairs.chunk_by(|a, b| a.reason() == b.reason()).enumerate() {
        let first = group[0];
        let derived = if first.is_derived() { ", derived" } else { "" };
        let setting = match group {
            [only] => format!(
                "{}={} as {}",
                Override::VARIABLE,
                only.value(),
                only.posing_as()
            ),
            [_, _, _, _, _, ..] => format!("as {} other targets", group.len()),
            _ => format!("as {}", join(group.iter().map(Override::posing_as), " or ")),
        };
        let label = if i == 0 { "override" } else { "" };
        row(
            ui,
            label,
            [format!("{setting} ({}{derived})", first.safety())],
        );
        row(ui, "", [first.reason()]);
    }
}
