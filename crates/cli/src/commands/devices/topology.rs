//! The hives, and the links between GPUs.

use rocmkit_smi::{Device, LinkKind};
use serde_json::{Value, json};

use super::row::Problems;
use super::table::indices;
use crate::ui::{BOLD, DIM, GREEN, Table, count, escape, paint};

/// The items with equal keys together, in the order in which the keys first come.
fn group<T, K: PartialEq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| key(&group[0]) == key(&item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// A physical GPU goes by the HIP indices of its partitions.
fn label(gpu: &[Device<'_>]) -> String {
    indices(gpu.iter().map(|device| device.hip_index()))
        .unwrap_or_else(|| gpu[0].physical_address().to_string())
}

fn describe(gpu: &[Device<'_>], problems: &mut Problems) -> Vec<String> {
    let first = gpu[0];
    vec![
        first.physical_address().to_string(),
        escape(first.name().unwrap_or_default()).into_owned(),
        first
            .target()
            .map(|target| target.to_string())
            .unwrap_or_default(),
        first
            .partition()
            .map(|_| count(gpu.len(), "partition", "partitions"))
            .unwrap_or_default(),
        problems
            .value(first.numa_node())
            .map(|node| format!("NUMA {node}"))
            .unwrap_or_default(),
    ]
}

pub(super) fn lines(devices: &[Device<'_>], problems: &mut Problems) -> Vec<String> {
    let gpus = group(devices.iter().copied(), |device| device.physical_address());
    let mut lines = Vec::new();
    for hive in group(&gpus, |gpu| gpu[0].hive()) {
        let title = hive[0][0]
            .hive()
            .map_or("in no xGMI hive".to_owned(), |id| format!("xGMI hive {id}"));
        lines.push(format!(
            "{}: {}",
            paint(BOLD, title),
            count(hive.len(), "GPU", "GPUs")
        ));
        let mut table = Table::new(&[]);
        for (index, gpu) in hive.iter().enumerate() {
            let branch = if index + 1 == hive.len() {
                "└─"
            } else {
                "├─"
            };
            let cells = describe(gpu, problems)
                .into_iter()
                .filter(|cell| !cell.is_empty());
            table.row(
                [format!("{branch} {}", label(gpu))]
                    .into_iter()
                    .chain(cells),
            );
        }
        lines.extend(table.lines().into_iter().skip(1));
        lines.push(String::new());
    }
    if gpus.len() > 1 {
        lines.extend(matrix(&gpus, problems));
    }
    lines
}

fn matrix(gpus: &[Vec<Device<'_>>], problems: &mut Problems) -> Vec<String> {
    let labels: Vec<_> = gpus.iter().map(|gpu| label(gpu)).collect();
    let mut table = Table::new(
        &["HIP"]
            .into_iter()
            .chain(labels.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    );
    for (from, label) in gpus.iter().zip(&labels) {
        let cell = |to: &Vec<Device<'_>>| match problems.value(from[0].link_to(to[0])) {
            Some(link) if link.kind == LinkKind::Xgmi => paint(GREEN, "xGMI"),
            Some(link) => link
                .hops
                .map_or("PCIe".to_owned(), |hops| format!("PCIe{hops}")),
            None if from[0].address() == to[0].address() => paint(DIM, "·"),
            None => paint(DIM, "?"),
        };
        table.row(
            [paint(BOLD, label)]
                .into_iter()
                .chain(gpus.iter().map(cell)),
        );
    }
    let mut lines = table.lines();
    if lines.iter().any(|line| line.contains("PCIe")) {
        lines.push(paint(
            DIM,
            "PCIe2: two hops, under one CPU; PCIe3: across linked CPUs",
        ));
    }
    lines
}

/// Each pair of devices once.
pub(super) fn json(devices: &[Device<'_>], problems: &mut Problems) -> Value {
    let mut links = Vec::new();
    for (index, from) in devices.iter().enumerate() {
        for to in &devices[index + 1..] {
            let link = problems.value(from.link_to(*to));
            links.push(json!({
                "from": from.address().to_string(),
                "to": to.address().to_string(),
                "kind": link.map(|link| link.kind.to_string()),
                "hops": link.and_then(|link| link.hops),
                "weight": link.and_then(|link| link.weight),
            }));
        }
    }
    links.into()
}
