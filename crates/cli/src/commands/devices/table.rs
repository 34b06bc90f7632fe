//! The table of devices.

use anstream::adapter::strip_str;
use rocmkit_api::devices::Row;
use unicode_width::UnicodeWidthStr;

use crate::ui::{DIM, Table, YELLOW, escape, paint};

/// Beyond this many devices, a GPU's partitions share a line.
const SCREEN_LINES: usize = 16;

/// A title, and a cell for the devices of one line.
type Column = (&'static str, fn(&[Row]) -> Option<String>);

fn memory(used: Option<u64>, total: Option<u64>) -> Option<String> {
    let gibibytes = |bytes: u64| format!("{:.1}", bytes as f64 / f64::from(1 << 30));
    let used = used.map_or(String::new(), |used| format!("{}/", gibibytes(used)));
    Some(format!(
        "{used}{} GiB",
        gibibytes(total?).trim_end_matches(".0")
    ))
}

/// `3`, or `0-7` for a run.
pub(super) fn indices(indices: impl Iterator<Item = Option<u32>>) -> Option<String> {
    let indices: Vec<_> = indices.flatten().collect();
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let runs: Vec<_> = indices.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    (!runs.is_empty()).then(|| runs.join(","))
}

fn name(rows: &[Row]) -> Option<String> {
    let row = &rows[0];
    let name = escape(row.name.as_ref().or(row.pci_id.as_ref())?);
    Some(match row.integrated {
        Some(true) => format!("{name} {}", paint(DIM, "(integrated)")),
        _ => name.into_owned(),
    })
}

fn target(rows: &[Row]) -> Option<String> {
    let real = rows[0].target.clone()?;
    Some(
        match rows[0]
            .reported_target
            .as_ref()
            .filter(|&reported| *reported != real)
        {
            Some(reported) => format!("{real} {}", paint(YELLOW, format_args!("as {reported}"))),
            None => real,
        },
    )
}

fn partition(rows: &[Row]) -> Option<String> {
    let numbers = indices(rows.iter().map(|row| row.partition.map(u32::from)))?;
    Some(
        rows[0]
            .compute_partition_mode
            .as_ref()
            .map_or(numbers.clone(), |mode| {
                format!("{} {numbers}", escape(mode))
            }),
    )
}

const COLUMNS: &[Column] = &[
    ("HIP", |rows| indices(rows.iter().map(|row| row.hip_index))),
    ("Name", name),
    ("Target", target),
    ("Address", |rows| Some(rows[0].bdf.clone())),
    ("Hidden because", |rows| rows[0].hidden.clone()),
    ("Partition", partition),
    ("CUs", |rows| Some(rows[0].compute_units?.to_string())),
    ("VRAM", |rows| {
        memory(rows[0].vram_used_bytes, rows[0].vram_bytes)
    }),
    ("Busy", |rows| {
        Some(format!("{}%", rows[0].utilization_percent?))
    }),
    ("Temp", |rows| {
        Some(format!(
            "{:.0} °C",
            rows[0].junction_celsius.or(rows[0].edge_celsius)?
        ))
    }),
    ("Power", |rows| {
        Some(format!("{:.0} W", rows[0].power_watts?))
    }),
    ("PCIe", |rows| Some(rows[0].pcie?.to_string())),
    ("xGMI peers", |rows| {
        Some(rows[0].xgmi_peers.filter(|&peers| peers > 0)?.to_string())
    }),
    ("Wave", |rows| Some(rows[0].wave_size?.to_string())),
];

const VERBOSE_COLUMNS: &[Column] = &[
    ("GTT", |rows| {
        memory(rows[0].gtt_used_bytes, rows[0].gtt_bytes)
    }),
    ("Clock", |rows| {
        Some(format!("{} MHz", rows[0].graphics_clock_mhz?))
    }),
    ("NUMA", |rows| Some(rows[0].numa_node?.to_string())),
    ("Node", |rows| Some(rows[0].kfd_node?.to_string())),
    ("UUID", |rows| rows[0].uuid.clone()?),
];

/// The columns that are kept however narrow the terminal is.
const ESSENTIAL: usize = 4;

pub(super) fn lines(rows: &[Row], verbose: bool, width: Option<usize>) -> Vec<String> {
    let fold = !verbose && rows.len() > SCREEN_LINES;
    let slot = |row: &Row| {
        row.partition
            .and(row.bdf.rsplit_once('.'))
            .map(|(slot, _)| slot.to_owned())
    };
    let alike = |a: &Row, b: &Row| {
        slot(a).is_some()
            && slot(a) == slot(b)
            && a.hidden == b.hidden
            && a.reported_target == b.reported_target
    };
    let groups: Vec<_> = rows.chunk_by(|a, b| fold && alike(a, b)).collect();

    let wanted = COLUMNS
        .iter()
        .chain(VERBOSE_COLUMNS.iter().filter(|_| verbose))
        .enumerate();
    let has_values = |&(index, (_, cell)): &(usize, &Column)| {
        index < ESSENTIAL || groups.iter().any(|group| cell(group).is_some())
    };
    let mut columns: Vec<_> = wanted
        .filter(has_values)
        .map(|(_, column)| column)
        .collect();
    loop {
        let mut table = Table::new(&columns.iter().map(|(title, _)| *title).collect::<Vec<_>>());
        for group in &groups {
            table.row(
                columns
                    .iter()
                    .map(|(_, cell)| cell(group).unwrap_or_else(|| paint(DIM, "-"))),
            );
        }
        let mut lines = table.lines();
        let too_wide = |line: &String| {
            width.is_some_and(|width| {
                strip_str(line).map(UnicodeWidthStr::width).sum::<usize>() > width
            })
        };
        if verbose || columns.len() == ESSENTIAL || !lines.iter().any(too_wide) {
            if groups.len() < rows.len() {
                lines.push(paint(
                    DIM,
                    "CUs and VRAM are each partition's; --verbose gives each its own line",
                ));
            }
            return lines;
        }
        // What a device is matters less than how it is doing, once it has been named.
        let least = ["Wave", "PCIe", "xGMI peers", "CUs"]
            .iter()
            .find_map(|drop| columns.iter().position(|(title, _)| title == drop));
        columns.remove(least.unwrap_or(columns.len() - 1));
    }
}
