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
pub(super) const TRITON: &str = "triton 3.9.0, and triton-lang/triton@009d1405";
pub(super) const TORCH: &str = "torch 2.9.1";
pub(super) const TORCHVISION: &str = "torchvision 0.29.2";
pub(super) const VLLM: &str = "vllm 0.36.0";
pub(super) const SGLANG: &str = "sglang 1.0.1";
pub(super) const VLLM_FORK: &str = "EmbeddedLLM/vllm@5ac268497";
pub(super) const SGLANG_FORK: &str = "HaiShaw/sglang@0077f84d3";
pub(super) const VERL: &str = "verl 0.9.1";
pub(super) const ORT: &str = "strings of onnxruntime-migraphx 1.27.1";
pub(super) const AMDGPU_MODULE: &str = "strings of amdgpu.ko in Linux 6.12.122";
pub(super) const LINUX: &str = "Linux 6.12.122";
pub(super) const XLA: &str = "ROCm/xla@0d1b60216e";
pub(super) const TOOLKIT: &str = "ROCm/container-toolkit@192fe8e";
pub(super) const CYCLES: &str = "blender/cycles@97dbe6f57";
pub(super) const WEBUI: &str = "lshqqytiger/stable-diffusion-webui-amdgpu@e61adddd";
pub(super) const LLVM: &str = "strings of clang and LLVM 22";
pub(super) const CMAKE: &str = "CMake 3.25";
pub(super) const APT: &str = "strings of apt and dpkg in Debian 12";
pub(super) const DNF: &str = "dnf 4.14, libsolv 0.7.23 and rpm 4.18";
pub(super) const PACMAN: &str = "strings of pacman 6.0.2";
pub(super) const ZYPPER: &str = "strings of zypper 1.14.42";
pub(super) const PIP: &str = "pip 23.2.1";
pub(super) const DOCKER: &str = "strings of dockerd 20.10.24";
// These programs put a name into a message of a fixed form.
pub(super) const PYTHON: &str = "Python's exceptions";
pub(super) const GCC: &str = "output of GCC 12 and its linker";
pub(super) const SHELL: &str = "output of bash, dash and make";
/// A wording known from users' reports.
pub(super) const REPORTS: &str = "secondary";
/// A program's usual wording, which was not held against its source.
pub(super) const USUAL: &str = "unconfirmed";
