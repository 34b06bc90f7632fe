//! ROCm libraries that can do without code for the device.

use crate::check::case::Case;
use crate::check::codes;
use crate::check::world::Node;
use crate::knowledge::{GuardedLibrary, Launched, Library, Project};
use crate::{Finding, Severity};

/// Whether a gap in this library only costs speed: callers fall back to rocBLAS or dense code.
pub(super) fn is_optional(library: Library) -> bool {
    matches!(library.name(), "hipblaslt" | "hipsparselt") || library.is_profiler()
}

impl Case<'_> {
    /// What to say, if it does not matter that `library`, in the file `name`, lacks code for the device.
    pub(super) fn excuse(&self, library: Library, name: &str) -> Option<Finding> {
        let processor = self.target.processor();
        let row = GuardedLibrary::find(library, processor.as_str())?;
        let severity = match row.launched {
            Launched::On(_) => Severity::Note,
            Launched::AcrossGpus if self.has_one_card() && self.only_projects_use(library) => {
                Severity::Warning
            }
            Launched::AcrossGpus => return None,
        };
        let message = format!("{name} lacks code for {processor}");
        let finding = Finding::new(codes::GUARDED_CODE, severity, message).with_evidence(row.why);
        let caveat = row.basis.caveat(row.source);
        Some(caveat.into_iter().fold(finding, Finding::with_evidence))
    }

    fn has_one_card(&self) -> bool {
        let devices = self.machine.devices().iter();
        devices.filter(|it| it.integrated() != Some(true)).count() <= 1
    }

    /// Whether well-known projects link to `library`, and nothing else does.
    fn only_projects_use(&self, library: Library) -> bool {
        let uses = |node: &&Node| {
            !node.is_part_of_rocm() && node.edges.iter().any(|it| it.library == Some(library))
        };
        let mut users = self.world.nodes.iter().filter(uses).peekable();
        users.peek().is_some()
            && users.all(|it| Project::of_package(self.world.packages[it.package].name()).is_some())
    }
}
