//! Sources that several rows share.

pub(super) const HIP: &str = "strings of libamdhip64 in conda-forge hip-runtime-amd 6.3.3";
pub(super) const ROCR: &str = "strings of libhsa-runtime64 in conda-forge rocr-runtime 6.3.3";
pub(super) const CLANG: &str = "output of clang 22.1.8 and 16";
pub(super) const OLLAMA: &str = "ollama/ollama discover/@v0.12.0,fb3076099";
pub(super) const GLIBC: &str = "glibc's loader";
pub(super) const CLR: &str = "ROCm/clr@f9f995c6d";
pub(super) const THUNK: &str = "ROCm/ROCR-Runtime@c7785a6d";
pub(super) const ROCMINFO: &str = "ROCm/rocminfo@c6f7a17";
pub(super) const ROCBLAS: &str = "ROCm/rocBLAS@b520bc83f";
pub(super) const MIOPEN: &str = "ROCm/MIOpen@2d1fd997a";
pub(super) const RCCL: &str = "ROCm/rccl@0cbce2a7";
pub(super) const AMDSMI: &str = "ROCm/amdsmi@0ceca28";
pub(super) const AITER: &str = "ROCm/aiter@e4048607a5";
pub(super) const THEROCK: &str = "ROCm/TheRock@89553ce37";
pub(super) const FAQ: &str = "ROCm/rocm-install-on-linux@f297bde";
pub(super) const DKMS: &str = "dell/dkms@793fdab";
pub(super) const KFD: &str = "torvalds/linux drivers/gpu/drm/amd/amdkfd/kfd_device.c@002c6ca7528";
pub(super) const BNB: &str = "bitsandbytes-foundation/bitsandbytes@95f9af30";
pub(super) const FLASH: &str = "Dao-AILab/flash-attention@0251105a";
pub(super) const GGML: &str = "ggml-org/ggml@d99724f2";
pub(super) const JAX: &str = "jax-ml/jax@cec06d116c";
pub(super) const TRITON: &str = "triton-lang/triton third_party/amd/backend/driver.py@009d1405";
/// A wording known from users' reports.
pub(super) const REPORTS: &str = "secondary";
/// A program's usual wording, which was not held against its source.
pub(super) const USUAL: &str = "unconfirmed";
