//! One error of a log, with the text around it.

use gfx_arch::TargetId;

use super::context::LogContext;
use crate::clues::target_at;
use crate::read::Window;

/// One sighting, and all that is known around it.
pub(crate) struct MatchedError<'a> {
    pub(crate) context: &'a LogContext<'a>,
    pub(crate) window: &'a Window,
    pub(crate) wording: &'static str,
}

impl MatchedError<'_> {
    /// Whether the program says that it goes on without what failed, as when it skips a model or a candidate kernel.
    pub(crate) fn is_ignored(&self) -> bool {
        self.window.line_before().contains("Ignore import error")
            || self.window.after.contains("Ignoring this choice")
    }

    /// The path of the last Python frame before it, with `/` between its parts; empty if there is none.
    pub(super) fn last_frame(&self) -> String {
        let frame = self.window.before.rsplit_once("File \"");
        let path = frame.and_then(|it| it.1.split('"').next());
        path.unwrap_or_default().replace('\\', "/")
    }

    /// The first target that the message names, on its line or the next.
    pub(super) fn target_after(&self) -> Option<TargetId> {
        let mut lines = self.window.after.lines().take(2);
        lines.find_map(|line| {
            line.match_indices("gfx")
                .find_map(|(at, _)| target_at(&line[at..]))
        })
    }

    /// The target that directly follows one of `labels` in the message.
    pub(super) fn target_labelled(&self, labels: &[&str]) -> Option<TargetId> {
        let message = [&*self.window.matched, &self.window.after].concat();
        message.match_indices("gfx").find_map(|(at, _)| {
            let before = crate::read::squeeze(&message[..at]);
            labels
                .iter()
                .any(|label| before.ends_with(label))
                .then(|| target_at(&message[at..]))?
        })
    }
}
