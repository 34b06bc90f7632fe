//! Which targets AMD supports.

use gfx_arch::{Decision, Processor, TargetList};
use rocm_version::{ReleaseLine, RocmVersion};

use crate::{Os, Platform, Support};

/// Keeps what AMD supports on Linux in `rocm`, or else in the newest release whose list is known.
/// A generic target needs some of its members to be supported, and is in doubt unless all are.
pub(super) fn judge(processor: Processor, rocm: Option<RocmVersion>) -> Decision {
    if processor.is_spirv() {
        return Decision::Doubt("it also loads on GPUs that AMD does not support".to_owned());
    }
    if processor.members().next().is_none() {
        return judge_gpu(processor, rocm);
    }
    let lacks = |it: &Processor| matches!(judge_gpu(*it, rocm), Decision::Drop(_));
    let lacking: TargetList = processor.members().filter(lacks).collect();
    if lacking.is_empty() {
        let decisions = processor.members().map(|it| judge_gpu(it, rocm));
        decisions.fold(Decision::Keep, Decision::and)
    } else if lacking.len() == processor.members().count() {
        Decision::Drop("AMD supports none of its members".to_owned())
    } else {
        Decision::Doubt(format!("AMD does not support its members {lacking}"))
    }
}

fn judge_gpu(processor: Processor, asked: Option<RocmVersion>) -> Decision {
    let tier_in = |rocm| Support::on(processor, rocm, &Platform::new(Os::Linux)).tier();
    let tabled = asked.filter(|it| !it.is_newer_than_known());
    let rocm = tabled.unwrap_or_else(|| {
        let mut releases = ReleaseLine::all().rev().map(ReleaseLine::version);
        let listed = releases.find(|it| tier_in(*it).is_official().is_some());
        listed.unwrap_or(ReleaseLine::newest().version())
    });
    let tier = tier_in(rocm);
    let newest = tabled.map_or(", the newest known", |_| "");
    let reason = format!("its support tier is `{tier}` in ROCm {rocm}{newest}");
    // A release or a GPU that came after the tables may have changed that.
    let later = tabled.is_none() && (asked.is_some() || !processor.is_known());
    match tier.is_official() {
        Some(true) => Decision::Keep,
        Some(false) if !later => Decision::Drop(reason),
        _ => Decision::Doubt(reason),
    }
}
