//! Builds that link `rocm_smi`, which ROCm 10.1 no longer ships.

use rocmkit_finding::Finding;

use super::{BuildFile, Syntax, cmake};
use crate::hip::rocm_smi_finding;
use crate::{RocmVersion, names, text};

const LINKING_COMMANDS: &[&str] = &[
    "target_link_libraries",
    "link_libraries",
    "find_package",
    "find_library",
];

pub(crate) fn check(file: &BuildFile, rocm: Option<RocmVersion>) -> Vec<Finding> {
    if !file.code.contains("rocm_smi") {
        return Vec::new();
    }
    let commands = if file.syntax == Syntax::CMake {
        cmake::commands(&file.code)
    } else {
        Vec::new()
    };
    let knows_successor = names::contains_any(&file.code, &["amd_smi", "amdsmi"]);
    let is_link = |at: usize| {
        let (before, after) = (
            text::tail(&file.code[..at], 200),
            &file.code[at + "rocm_smi".len()..],
        );
        let command = commands.get(commands.partition_point(|command| command.span.end <= at));
        let is_whole = !after
            .trim_start_matches("64")
            .starts_with(|next: char| next.is_alphanumeric() || "_./".contains(next));
        match command {
            // One branch of a choice between the two libraries is the fix, not the fault.
            Some(command)
                if command.cuda_only || (knows_successor && !command.condition.is_empty()) =>
            {
                false
            }
            None if knows_successor => false,
            _ if before.ends_with("-l") => is_whole,
            Some(command) if command.name == "find_package" => is_whole,
            Some(command) if LINKING_COMMANDS.contains(&command.name.as_str()) => {
                after.starts_with("64")
            }
            _ => {
                is_whole && after.starts_with("64") && names::contains_any(before, &["lib", "link"])
            }
        }
    };
    let mut findings: Vec<Finding> = (file.code.match_indices("rocm_smi"))
        .filter(|&(at, _)| is_link(at))
        .filter_map(|(at, word)| {
            let len = word.len()
                + if file.code[at + word.len()..].starts_with("64") {
                    2
                } else {
                    0
                };
            file.document
                .place(rocm_smi_finding("this build links", rocm), at..at + len)
        })
        .collect();
    findings.dedup_by_key(|finding| finding.line());
    findings
}
