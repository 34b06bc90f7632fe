//! Errors of RCCL and of other work across GPUs.

use super::failures::EXPANDABLE;
use super::fixes::NO_EXPANDABLE;
use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Cause, cause, setup};

const IOMMU: Cause = cause(
    MULTI_GPU,
    Native,
    "the IOMMU translates the GPUs' transfers to each other, which can hang them",
    "{boot iommu=pt}",
);

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(MULTI_GPU, Linux, "memory from torch's expandable segments cannot be shared between processes", NO_EXPANDABLE)
            .when(&[EXPANDABLE]),
        cause(MULTI_GPU, Linux, "the GPUs' processes cannot share memory: the runtime's way of doing it does not fit the kernel's driver", "{set HSA_ENABLE_IPC_MODE_LEGACY=0} || {set NCCL_P2P_DISABLE=1}"),
    ], &[
        line("ROCm/vllm#390", "NCCL WARN «hipIpcGetMemHandle failed» : invalid argument"),
        line("ROCm/rccl@937aec99", "NCCL WARN «failed to open CUDA IPC handle» : 17 invalid device pointer").if_amd(),
        line(CLR, "rocmemory.cpp :1043: «Failed to create memory for IPC», failed with hsa_status: 4097"),
        line(CLR, "hip_memory.cpp:3354: «IPC memory creation failed» for memory: 0xbae00000"),
        line("openucx/ucx#10087", "rocm_ipc_md.c:79 UCX ERROR «Failed to create ipc for» 0x7f9030c18000/8000").if_amd(),
        line(REPORTS, "Failed: Cuda error 'invalid argument' at «hipIpc»GetMemHandle").with(&[&["MemHandle"], &["invalid argument", "invalid device pointer", "hipErrorInvalid"]]),
    ]),
    symptom(&[cause(MULTI_GPU, Linux, "/dev/shm is too small for RCCL, as it is in a container by default", "start the container with --ipc=host, or with --shm-size=16g")], &[
        line(RCCL, "NCCL WARN Error while creating «shared memory segment /dev/shm/»nccl-x (size 9637888)").near(&["Error", "failed"]).if_amd(),
        line(RCCL, "NCCL WARN Error: «failed to extend /dev/shm/»nccl-x to 9637892 bytes").if_amd(),
    ]),
    symptom(&[cause(MULTI_GPU, Any, "two ranks were given the same GPU", "give each rank its own device, by its local rank, and start no more ranks than `rocmkit devices` shows")], &[
        line(RCCL, "«Duplicate GPU detected» : rank 0 and rank 1 both on CUDA device c000").if_amd(),
    ]),
    symptom(&[cause(MULTI_GPU, Linux, "RCCL found no network interface, or chose one that does not reach the other ranks", "name the right one of `ip -br addr` in NCCL_SOCKET_IFNAME")], &[
        line(RCCL, "NCCL WARN Bootstrap : «no socket interface found»").if_amd(),
        line(RCCL, "NCCL WARN «socketPollConnect» poll() failed with error Connection refused").if_amd(),
        line(RCCL, "NCCL WARN «socketStartConnect: Connect to» 10.0.0.2<4000> failed : No route to host").if_amd(),
    ]),
    symptom(&[cause(MULTI_GPU, Linux, "the network card cannot register memory: the locked-memory limit is too low, or the driver has no peer access to the GPU",
        "ulimit -l unlimited (for a container, --ulimit memlock=-1) || upgrade the library, so that it registers through dma-buf || {set NCCL_NET_GDR_LEVEL=0}")], &[
        line(RCCL, "NCCL WARN «Call to ibv_reg_mr» failed with error Cannot allocate memory").if_amd(),
        line(RCCL, "NCCL WARN «Call to ibv_create_»qp failed with error Cannot allocate memory").if_amd(),
        line("ROCm/mori#481", "[error] «RegisterRdmaMemoryRegion failed»! errno:22"),
        line("AMReX-Codes/amrex#3692", "UCX ERROR «failed to register address» 0x7f (rocm) length 6528").if_amd(), line("kvcache-ai/Mooncake#751", "«Mooncake memory registration failed».").if_amd(),
    ]),
    symptom(&[IOMMU.when(&[Says(&["Watchdog", "NCCL error", "DistBackendError"])]).warns(), IOMMU.harmless()], &[
        line("ROCm/rccl-tests#50", "NCCL WARN «Missing \"amd_iommu=on\" from» kernel command line"),
        line(RCCL, "NCCL WARN «Missing \"iommu=pt\" from kernel command line» which can lead to system instablity or hang!"),
    ]).vague(),
    symptom(&[cause(MULTI_GPU, Linux, "this RCCL needs a variable for the GPU's firmware", "{set HSA_NO_SCRATCH_RECLAIM=1}")], &[
        line(REPORTS, "[FATAL ERROR]: «HSA_NO_SCRATCH_RECLAIM=1 must be set» to avoid performance degradation").near(&["FATAL", "ERROR"]).unless(&["NCCL INFO"]),
    ]).vague(),
    symptom(&[cause(MULTI_GPU, Any, "these GPUs have no direct access to each other's memory",
        "turn on Above 4G Decoding and Resizable BAR in the BIOS || {set NCCL_P2P_DISABLE=1}")], &[
        line(RCCL, "NCCL WARN «failed to peer with device» 1(=c000): 101 invalid device ordinal").if_amd(),
        line("ROCm/rccl#1055", "NCCL WARN Cuda failure '«invalid device pointer»'").near(&["NCCL", "RCCL"]).if_amd(),
        line(HIP, "HIP error: «peer access is not supported between these two devices»").if_amd(),
    ]),
    symptom(&[
        cause(WSL, Wsl, "RCCL cannot work across GPUs under WSL", "use one GPU, or Linux without WSL"),
        cause(MULTI_GPU, Native, "direct transfers between these GPUs do not work", "{set NCCL_P2P_DISABLE=1}").only(&[Not(&Has(Mark::OutOfMemory))]).warns(),
        cause(MULTI_GPU, Native, "RCCL lacks shared memory", "start the container with --ipc=host").only(&[Not(&Has(Mark::OutOfMemory))]).warns(),
    ], &[
        line(RCCL, "NCCL error: «unhandled cuda error» (run with NCCL_DEBUG=INFO for details)").if_amd(),
        line(RCCL, "«NCCL WARN Cuda failure» 'invalid argument'").if_amd(), line(RCCL, "«NCCL WARN HIP failure» 'invalid argument'"),
        line(RCCL, "NCCL error: «internal error - please report» this issue to the NCCL developers").if_amd(),
        line(RCCL, "NCCL error: «unhandled system error» (run with NCCL_DEBUG=INFO for details)").if_amd(),
    ]).first(setup::gpu_failure).test("{set NCCL_DEBUG=INFO}, and run it again").bare(),
    symptom(&[cause(MULTI_GPU, Linux, "RCCL cannot use the InfiniBand or RoCE network: its devices, driver library or GID index are not set up",
        "name the cards in NCCL_IB_HCA and their GID in NCCL_IB_GID_INDEX; a container needs /dev/infiniband and the host's verbs provider || {set NCCL_IB_DISABLE=1}")], &[
        line(RCCL, "NCCL WARN «Call to ibv_modify_qp failed» with error Network is unreachable").if_amd(),
        line(RCCL, "NCCL WARN «NET/IB : Got completion» from peer 10.0.0.2 with error 12").if_amd(),
        line(RCCL, "NCCL WARN «NET/IB : Unable to» open device mlx5_0").if_amd(),
        line(RCCL, "NCCL WARN NET/IB : bnxt_re0:1 «Got async event» : local access violation work queue error").with(&[&["error"]]).if_amd(),
        line("sgl-project/sglang#33374", "libibverbs: Warning: Driver ionic «does not support the kernel ABI» of 4").if_amd(),
        line("SemiAnalysisAI/InferenceX#348", "mori/src/application/«transport/rdma/»providers/ionic/ionic.cpp:350: Assertion `err == 0' failed.").with(&[&["mori"]]).near(&["Assertion", "failed"]),
    ]).vague(),
    symptom(&[cause(MULTI_GPU, Linux, "RCCL misreads the machine's topology, as happens in a container or virtual machine that hides a part of it",
        "upgrade RCCL || give the container the host's /sys and every GPU of the node")], &[
        line(RCCL, "NCCL «WARN Could not read node» # 2"), line(RCCL, "NCCL «WARN Could not find real path» of /sys/class/pci_bus/0000:00").if_amd(),
        line(RCCL, "NCCL WARN «Failed to find reverse path» from remNode 0/200000 nlinks 3 to node 0/700000").if_amd(),
        line(RCCL, "NCCL «WARN Could not find node» of type 0 id c000").if_amd(), line(RCCL, "NCCL WARN «Could not find a path for pattern» 4").with(&[&["WARN"]]).if_amd(),
        line(RCCL, "NCCL WARN «rocm_smi_lib: »0000:03:00.0 device index not found").with(&[&["index not found"]]),
        line(RCCL, "NCCL WARN «ROCm SMI init failure»"), line(RCCL, "NCCL WARN Error : «too many XML nodes» (max 1024)").if_amd(),
    ]).vague(),
    symptom(&[cause(MULTI_GPU, Linux, "RCCL's MSCCL algorithms failed to load or run", "{set RCCL_MSCCL_ENABLE=0}; {set RCCL_MSCCLPP_ENABLE=0}")], &[
        line(RCCL, "NCCL WARN «MSCCL Internal Scheduler»: Unable to find algorithm files in /opt/rocm").with(&[&["WARN"]]),
        line("microsoft/mscclpp@1f5f065d", "throwing an «instance of 'mscclpp::»CudaError'").if_amd(),
    ]).vague(),
    symptom(&[cause(MULTI_GPU, Native, "a collective hung, as it does when direct transfers between Radeon GPUs do not work", "{set NCCL_P2P_DISABLE=1} || {boot iommu=pt}").only(&[Gpu(&["gfx10", "gfx11", "gfx120"])]).warns()], &[
        line(TORCH, "Radeon RX 7900 XTX\n«Watchdog caught collective operation timeout»").if_amd(),
        line(VLLM_FORK, "Radeon RX 7900 XTX\nvLLM is using nccl\n«No available shared memory broadcast block» found in 60 seconds.").near(&["nccl"]).if_amd(),
    ]).bare(),
    symptom(&[cause(NOT_IN_BUILD, Linux, "this MPI or UCX was built or started without ROCm, and cannot take GPU memory",
        "use torch's nccl back end, which is RCCL || build UCX and MPI with --with-rocm || for Cray MPICH, link its GTL library, and {set MPICH_GPU_SUPPORT_ENABLED=1}")], &[
        line("ROCm/pytorch#453", "RuntimeError: CUDA tensor detected and the MPI used «doesn't have CUDA-aware MPI» support").if_amd(),
        line(REPORTS, "MPIDI_CRAY_init: GPU_SUPPORT_ENABLED is requested, but «GTL library is not linked»").if_amd(),
        line("spectral-compute/scale-validation#66", "«process_vm_readv: Bad address»").if_amd(),
        line(USUAL, "UCX WARN «transports 'rocm»_copy','rocm_ipc' are not available").with(&[&["not available"]]),
    ]),
    symptom(&[cause(MULTI_GPU, Linux, "RCCL's libfabric plugin is missing, failed, or is of another version than RCCL or the network's library", "build aws-ofi-rccl against this ROCm and libfabric || {set NCCL_NET=Socket}")], &[
        line("aws/aws-ofi-nccl@2daf7d30", "NCCL «WARN NET/OFI» Request completed with error.").if_amd(),
        line(RCCL, "NCCL «WARN Error: network» AWS Libfabric not found.").if_amd(), line("NVIDIA/nccl@5067397c", "NCCL WARN «Failed to initialize any NET plugin»").if_amd(),
    ]).vague(),
];
