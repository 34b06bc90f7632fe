//! ROCm libraries that can do without code for the device.

use crate::check::codes;
use crate::check::evaluation::Process;
use crate::check::graph::Node;
use crate::knowledge::{GuardedLibrary, Launched, Library, Project};
use crate::{Finding, Severity};

/// Whether a gap in this library only costs speed: callers fall back to rocBLAS or dense code.
pub(super) fn is_optional(library: Library) -> bool {
    matches!(library.name(), "hipblaslt" | "hipsparselt") || library.is_profiler()
}

/// What to say, if it does not matter that `node` lacks code for the device.
pub(super) fn excuse(process: &Process, node: &Node) -> Option<Finding> {
    let (library, processor) = (node.library?, process.at.target.processor());
    let row = GuardedLibrary::find(library, processor)?;
    let cards = process
        .at
        .machine
        .devices()
        .iter()
        .filter(|it| it.integrated() != Some(true));
    let severity = match row.launched {
        Launched::On(_) => Severity::Note,
        Launched::AcrossGpus if cards.count() <= 1 && only_projects_use(process, library) => {
            Severity::Warning
        }
        Launched::AcrossGpus => return None,
    };
    let message = format!("{} lacks code for {processor}", node.member.file_name());
    let finding = Finding::new(codes::GUARDED_CODE, severity, message).with_evidence(row.why);
    Some(finding.with_citation(row.basis.weakness(), row.source))
}

/// Whether well-known projects link to `library`, and nothing else in the process does.
fn only_projects_use(process: &Process, library: Library) -> bool {
    let uses = |node: &&Node| {
        !node.is_part_of_rocm() && node.edges.iter().any(|it| it.library == Some(library))
    };
    let mut users = process.nodes().filter(uses).peekable();
    users.peek().is_some()
        && users
            .all(|it| Project::of_package(process.at.graph.packages[it.package].name()).is_some())
}
