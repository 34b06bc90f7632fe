//! Fixes that several causes share.

pub(super) const NEWER_DRIVER: &str =
    "{host}boot a newer kernel, or install the amdgpu driver of this ROCm";
pub(super) const JOIN_GROUPS: &str =
    "{host}sudo usermod -aG render,video \"$(id -un)\", then log in again";
pub(super) const NO_EXPANDABLE: &str =
    "take expandable_segments out of PYTORCH_HIP_ALLOC_CONF and PYTORCH_CUDA_ALLOC_CONF";
pub(super) const NO_WAVE_SAVING: &str =
    "{host}update the kernel and linux-firmware || {boot amdgpu.cwsr_enable=0}";
pub(super) const NO_DIRECT_TRANSFERS: &str =
    "{set NCCL_P2P_DISABLE=1} || use another release of RCCL";
pub(super) const WSL_IMAGE: &str = "use an image with AMD's runtime for WSL, and: {devices}";
pub(super) const NO_MASKS: &str = "{unset HIP_VISIBLE_DEVICES}; {unset ROCR_VISIBLE_DEVICES}";
pub(super) const VISUAL_CPP: &str = "install the current Visual C++ Redistributable";
