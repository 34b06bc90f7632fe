//! Errors of desktop front ends and of their launchers.

use super::failures::{BAD_MES, HALO};
use super::fixes::NEWER_DRIVER;
use super::rows::Meaning::Reasoned;
use super::rows::{Group, group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{cause, setup};

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[cause(PROJECT_ALLOWLIST, Any, "the launcher's own list of GPUs leaves this one out", "upgrade it || install torch yourself, with the line that `rocmkit find torch` prints")], &[
        line("patientx-cfz/comfyui-rocm#12", "«Status: NOT YET SUPPORTED»").if_amd(),
    ]),
    symptom(&[cause(KNOWN_ISSUE, Native, "llama.cpp read the model by direct I/O into memory that is mapped for the GPU, which the kernel refuses",
        "pass --no-direct-io || upgrade llama.cpp")], &[
        line("kyuz0/amd-strix-halo-toolboxes#41", "error loading model: «read error: Bad address»").if_amd(),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "llama.cpp's flash attention has no kernel for this model that fits {gpu}",
        "pass -fa off, or for Ollama, {set OLLAMA_FLASH_ATTENTION=0} || upgrade it, and build it without GGML_HIP_ROCWMMA_FATTN")], &[
        line("ggml-org/llama.cpp#19307", "#3 ggml_abort ()\n#4 void «launch_fattn»<64, 16, 4>()").near(&["ggml_abort", "error"]).if_amd(),
        line(GGML, "fattn-common.cuh:919: «GGML_ASSERT(max_blocks_per_sm > 0)» failed").if_amd(),
        line(GGML, "ggml-cuda/«fattn.cu:»381: fatal error").with(&[&["fatal error", "GGML_ASSERT"]]).if_amd(),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Windows, "this Windows build of torch for ROCm has no torch.distributed, whose operators a package such as torchao asks for",
        "uninstall that package || upgrade torch")], &[
        line("unslothai/unsloth#6833", "C:\\t.py\nAttributeError: '_OpNamespace' «'_c10d_functional' object has no attribute» 'all_gather_into_tensor'").if_amd(),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Any, "rocBLAS or hipBLASLt cannot use its kernels: the library and its kernel files are of different builds, or the build is faulty",
        "install another build of rocBLAS, with its own kernel files")], &[
        line(ROCBLAS, "rocBLAS error: «Tensile solution found, but» exception thrown for { a_type: \"f16_r\" }"),
        line("ROCm/TheRock#612", "«Error loading msgpack data»: Unknown subclass type ExperimentalStreamK"),
    ]).first(setup::gpu_failure).vague(),
    group(CUDA_BUILD, Reasoned(setup::replaced_torch), &[
        line("unslothai/unsloth#7275", " - torch==2.11.0+rocm7.13.0\n «+ torch==»2.10.0"),
        line(PIP, "Successfully uninstalled torch-2.8.0+rocm6.4\n«Successfully installed» torch-2.10.0").near(&["+rocm"]),
    ]).vague(),
    group(MIXED_RUNTIMES, Reasoned(setup::two_llvms), &[
        line("NixOS/nixpkgs#530702", "/lib/«libLLVM».so.22.0(+0x2d56da3) [0x7b]\n/lib/libLLVM.so.19.1(_ZN4llvm+0x4c5) [0x7b]").with(&[&["+0x", "+ 0x", "() from", "llvm::"]]).if_amd(),
    ]),
    symptom(&[cause(PATH_HAS_SPACE, Any, "the launchers in ROCm's wheels split the environment's path at a space", "make the environment again in a folder whose path has no space")], &[
        line("pytorch/pytorch#197897", "AI: «Unknown command line argument» 'Folder\\Lib\\site-packages\\_rocm_sdk_core\\lib\\llvm\\bin\\offload-arch.exe'.").with(&[&["_rocm_sdk"]]),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Any, "the program's HIP back end did not load: a ROCm library that it needs is missing, or is of another release",
        "`rocmkit check` on the program's folder names that library")], &[
        line(GGML, "load_backend: «failed to load» /app/libggml-hip.so").with(&[&["ggml-hip", "ggml-rocm", "_hipblas."]]),
        line("ROCm/TheRock#6571", "priming «LoadLibraryExW failed for» amdhip64_7.dll").with(&[&["amdhip", "amd_comgr"]]),
        line(CYCLES, "«HIPEW initialization failed»: Error opening HIP dynamic library"),
        line("lmstudio-ai/lmstudio-bug-tracker#711", "«Failed to load LLM engine from path»: C:\\a\\llm_engine_rocm.node. The specified module could not be found.").with(&[&["rocm"]]),
        line("Mozilla-Ocho/llamafile@cfa861a", "fatal error: support for «--gpu amd was explicitly requested», but it wasn't available"),
    ]).vague(),
    symptom(&[cause(MIXED_RUNTIMES, Windows, "HIP_PATH names the HIP SDK, and the tools of ROCm's wheels follow it", "{unset HIP_PATH}").warns()], &[
        line("ROCm/TheRock#1200", "C:\\a\n[Check «console-script hipcc] ... FAIL»"),
    ]).vague(),
    symptom(&[cause(NO_CODE_FOR_TARGET, Any, "this Blender has no HIP kernel for {gpu}", "use a Blender from its makers, in a release that lists the GPU")], &[
        line(CYCLES, "«HIP binary kernel for this graphics card» compute capability (11.5) not found."),
        line(CYCLES, "«HIP backend requires AMD RDNA» graphics card or up, but found AMD Radeon RX 580."),
        line(CYCLES, "«HIP backend requires compute capability» 10.1 or up, but found 9.0."), line(CYCLES, "«HIP hipcc compiler not found»."),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Windows, "Windows' Smart App Control blocks the unsigned DLLs of this build of ROCm", "use a signed build || turn Smart App Control off")], &[
        line(REPORTS, "OSError: [WinError 4551] An «Application Control policy has blocked» this file.").if_amd(),
        line(REPORTS, "C:\\a\nBad Image: Error status «0xc0e90002»").if_amd(),
        line("unslothai/unsloth#8847", "C:\\a\nOSError(22, 'a', «None, 4551)»").if_amd(),
    ]),
    symptom(&[
        cause(IGPU_FIRST, Any, "torch runs on the GPU inside the CPU, which has 512 MiB, and not on the card", "{set HIP_VISIBLE_DEVICES=1}").only(&[Not(&Integrated)]),
        cause(MEMORY_LIMIT, Any, "the integrated GPU has only the 512 MiB that the BIOS sets aside", "give it more in the BIOS (UMA frame buffer) || use a newer kernel and ROCm, which let it use the system's memory"),
    ], &[
        line("ROCm/legacy-rocm-build#2014", "HIP out of memory. Tried to allocate 2.00 MiB (GPU 0; «512.00 MiB total capacity»; 150.39 MiB already allocated").if_amd(),
        line(TORCH, "HIP out of memory. Tried to allocate 20.00 MiB. GPU 0 has «a total capacity of 512.00 MiB» of which 0 bytes is free.").if_amd(),
    ]),
    symptom(&[
        cause(DRIVER_TOO_OLD, Any, "Ollama's ROCm hung or crashed as it looked for GPUs, as it does on a driver that is older than it", "{host}install the current AMD driver, and restart").warns(),
        BAD_MES.only(&[Either(&[Gpu(HALO), Not(&Gpu(&["gfx"]))])]),
    ], &[
        line(OLLAMA, "msg=\"llama-server «GPU discovery watchdog timed out»\" OLLAMA_LIBRARY_PATH=/lib/ollama/rocm").near(&["rocm"]),
        line("ollama/ollama@80d34260e", "msg=\"«failure during GPU discovery»\" OLLAMA_LIBRARY_PATH=/lib/ollama/rocm error=\"runner crashed\"").if_amd().unless(&["before timeout"]),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "this add-on has kernels only for NVIDIA's GPUs", "remove it, or choose torch's own attention || for SageAttention, use version 1, which runs on Triton")], &[
        line("thu-ml/SageAttention@d1a57a5", "ValueError: «Unsupported CUDA architecture»: sm110").if_amd(),
        line("thu-ml/SageAttention@d1a57a5", "AssertionError: SM89 «kernel is not available. Make sure» you GPUs with compute capability 8.9.").if_amd(),
        line(PYTHON, "ModuleNotFoundError: «No module named 'nunchaku»'").if_amd(),
    ]).vague(),
    symptom(&[cause(MEMORY_LIMIT, Native, "torch may use only the driver's share of the system's memory (GTT), not the memory that the BIOS sets aside for {gpu}",
        "set the BIOS's share to its least, and {host}raise ttm.pages_limit, in pages of 4 KiB, on the kernel's command line").only(&[Gpu(&["gfx1151"])])], &[
        line("ROCm/TheRock#1054", "Radeon 8060S\nHIP out of memory. GPU 0 has «a total capacity of 15.»49 GiB of which 0 bytes is free."),
    ]),
    symptom(&[
        cause(MISSING_LIBRARY, Any, "llama.cpp's HIP back end did not load, and it says nothing when a ROCm library such as hipBLAS is missing",
            "`rocmkit check` on the program's folder names that library").only(&[Not(&Says(&["ggml_cuda_init", "ggml_vulkan"]))]),
        cause(NOT_IN_BUILD, Any, "this llama.cpp was built without its HIP back end", "build it in a fresh folder with -DGGML_HIP=ON").only(&[Not(&Says(&["ggml_cuda_init", "ggml_vulkan"]))]),
    ], &[
        line("ggml-org/llama.cpp#26996", "«Available devices:\n  (none)»").if_amd(),
        line("ggml-org/llama.cpp#12175", "invalid value for main_gpu: 0 «(available devices: 0)»").if_amd(),
        line("llama.cpp 0.7.0", "error while handling argument \"--device\": «invalid device: ROCm»0"),
    ]).bare(),
    symptom(&[
        cause(KNOWN_ISSUE, Linux, "the rocBLAS 6.2.2 of Arch Linux was built with 16-bit floats that its compiler passes otherwise (ROCm/Tensile#2044)", "upgrade rocblas")
            .when(&[Since(6, 2), Before(6, 3), Has(Mark::Pacman)]),
        cause(ROCBLAS_NO_KERNELS, Any, "rocBLAS has no working kernel for this product on one of the GPUs", "try each GPU alone, with HIP_VISIBLE_DEVICES || use another ROCm release").warns(),
        cause(MIXED_RUNTIMES, Any, "rocBLAS and its kernel files are of different builds", "reinstall rocBLAS, with its own kernel files").warns(),
    ], &[
        line("ggml-org/llama.cpp#10234", "«ROCm error: CUBLAS_STATUS_INTERNAL_ERROR»"),
        line("lmstudio-ai/lmstudio-bug-tracker#1394", "«ROCm error: CUBLAS_STATUS_NOT_SUPPORTED»"),
        line(GGML, "«ROCm error: CUBLAS_STATUS_EXECUTION_FAILED»"),
        line(REPORTS, "CUDA error: «HIPBLAS_STATUS_INTERNAL_ERROR when calling `hipblasSgemm»( handle"),
        line(REPORTS, "CUDA error: «HIPBLAS_STATUS_INTERNAL_ERROR when calling `hipblasGemm»Ex( handle"),
    ]).first(setup::gpu_failure).bare(),
    symptom(&[cause(IGPU_FIRST, Any, "the program chose its ROCm for the GPU inside the CPU, which it found first", "upgrade it || disable the integrated GPU in the BIOS")], &[
        line("lemonade-sdk/lemonade#2302", "rocm  unsupported  «Unsupported GPU: gfx1036»"),
        line("lemonade-sdk/lemonade#2705", "[Error] /bin/«therock/gfx1036-»7.13.0/lib/TensileLibrary_lazy_gfx1201.dat: No such file").with(&[&["rror"], &["gfx11", "gfx12"]]),
    ]).root(),
    symptom(&[cause(PROJECT_ALLOWLIST, Any, "the program's own detection does not know this GPU", "upgrade it")], &[
        line("lemonade-sdk/lemonade#406", "Error: ROCm backend selected but «no compatible ROCm target» architecture found."),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Windows, "llama.cpp's library needs hipBLAS and rocBLAS, which are not found: the HIP SDK is missing, not on PATH, or of another version",
        "install the HIP SDK that this build names, and {prepend PATH={rocm}\\bin}")], &[
        line("jllllll/llama-cpp-python-cuBLAS-wheels#23", "Could not find module 'C:\\a\\«llama.dll' (or one of its dependencies)»").if_amd(),
        line("YellowRoseCx/koboldcpp-rocm#149", "Could not find module 'C:\\a\\koboldcpp«_hipblas.dll' (or one of its dependencies)»"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "rocSHMEM, which torch loads, needs the system's libnuma.so", "{install libnuma-dev / numactl-devel / numactl}").harmless()], &[
        line("ROCm/TheRock#5355", "E-001h «rocSHMEM Could not open libnuma». Returning"),
    ]).vague(),
    symptom(&[cause(DRIVER_TOO_OLD, Native, "HIP asks the kernel's driver how much memory is free, and a driver this old cannot answer",
        NEWER_DRIVER)], &[
        line("pytorch/pytorch#126015", "return torch.cuda.cudart().«cudaMemGetInfo(»device)\nRuntimeError: HIP error: invalid argument").near(&["HIP error: invalid argument"]),
        line("ollama/ollama#5077", "ROCm error: invalid argument\n  «hipMemGetInfo(»free, total)").near(&["error: invalid argument"]),
        line("robertrosenbusch/gfx803_rocm#49", "error:invalid argument\n  current device: 0, «in function ggml_backend_cuda_device_get_memory»").near(&["error: invalid argument"]).if_amd(),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Any, "a launcher of ROCm's wheels holds the path of the Python that installed it, and the folder was moved since",
        "reinstall ROCm's packages with this folder's Python: python -m pip install --force-reinstall").warns()], &[
        line("Comfy-Org/ComfyUI#14195", "«Fatal error in launcher»: Unable to create process using '\"D:\\a\\python.exe\" \"C:\\b\\Scripts\\offload-arch.exe\"'")
            .with(&[&["offload-arch", "amdgpu-arch", "hipinfo", "hipconfig", "hipcc", "rocm-sdk"]]),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Any, "the front end found no HIP SDK: it is not installed, HIP_PATH does not name it, or DirectML's torch made it skip the search",
        "install the HIP SDK and point HIP_PATH at it || pip uninstall torch-directml")], &[
        line("LykosAI/StabilityMatrix#692", "«ZLUDA failed to initialize: no HIP SDK» found"),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Any, "this ROCm image is not published for the machine's CPU", "use the program's Vulkan or CPU image")], &[
        line("containers/ramalama#2045", "docker://quay.io/ramalama/rocm:latest: «no image found in manifest list» for architecture \"arm64\"").with(&[&["rocm"]]),
        line(DOCKER, "rocm: Pulling from ollama/ollama\n«no matching manifest for linux/arm64»/v8 in the manifest list entries").near(&["rocm"]),
    ]),
    symptom(&[cause(VERSION_MISMATCH, Any, "this extension of torch was built for CUDA, or for another torch or ROCm", "build it again against the installed torch").warns()], &[
        line("Looong01/pyg-rocm-build#19", "torch 2.9.1+rocm7.1.1\n«Could not load this library»: /lib/torch_scatter/_version_cuda.so").with(&[&["_cuda.", "libtorchaudio"]]).if_amd(),
    ]).bare(),
    symptom(&[cause(MISSING_LIBRARY, Any, "this package is a ROCm build that looks for ROCm's wheels beside it, and they are not installed",
        "pip install \"rocm[libraries]\" from the index that `rocmkit find torch` names || without an AMD GPU, install another version of the package")], &[
        line("OpenNMT/CTranslate2#2005", "«cannot find the path specified»: 'C:\\a\\ctranslate2/../_rocm_sdk_core/bin'").with(&[&["_rocm_sdk_"]]),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Any, "ROCm's compiler builds a kernel in a folder of its own, and does not find the files that the kernel includes by a relative path",
        "upgrade the program")], &[
        line("nixos-rocm/nixos-rocm#38", "«fatal error: cannot open file» '/tmp/comgr-c0bec5/input/inc_vendor.cl': No such file").with(&[&["comgr-"], &["/input/inc"]]),
    ]).vague(),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "this torch was built for ROCm 6.4 or older, and refuses this kind of FP8 whichever ROCm the system has",
        "install a torch for ROCm 7, which `rocmkit find torch` names")], &[
        line("Comfy-Org/ComfyUI#10388", "RuntimeError: «Float8_e4m3fn is only supported for ROCm» 6.5 and above"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Linux, "ROCm's runtime needs the system's libnuma, which this machine or sandbox lacks", "{install libnuma1 / numactl-libs / numactl}")], &[
        line("Jeffser/Alpaca#139", "/runners/rocm_v60102/server: error while loading «shared libraries: libnuma.so».1: cannot open").with(&[&["rocm"]]),
    ]),
    symptom(&[cause(MIXED_RUNTIMES, Windows, "Windows loaded the driver's HIP from System32, which is older than the ROCm that the program was built with",
        "copy that ROCm's amdhip64 DLL beside the program || install the current Adrenalin driver")], &[
        line("ggml-org/llama.cpp#26963", "C:\\a\nggml_backend_cuda_device_get_memory: «cudaMemGetInfo failed (invalid argument»), returning 0/0").if_amd(),
    ]).vague(),
    symptom(&[cause(GRAPH_CAPTURE, Any, "HIP failed to update or launch a graph", "for llama.cpp, {set GGML_CUDA_DISABLE_GRAPHS=1} || run without graphs, or upgrade ROCm")], &[
        line("ggml-org/llama.cpp#24961", ":1:«hip_graph_internal.cpp» :1712: UpdateStreams failed for device id:0").with(&[&["failed", "Failed"]]),
        line(CLR, "«hipErrorGraphExecUpdateFailure»").unless(&["case hipError", "#define", "== hipError"]),
    ]).vague(),
    symptom(&[cause(MIXED_RUNTIMES, Windows, "one of ROCm's DLLs is of another release than the one that calls it, and lacks a function",
        "take rocblas.dll, its library folder and hipblas.dll from the HIP SDK that the program was built with")], &[
        line("likelovewant/ollama-for-amd#41", "«The procedure entry point roc»blas_bfdot_64 could not be located in the dynamic link library hipblas.dll"),
    ]),
    symptom(&[cause(KERNEL_TOO_OLD, Native, "this kernel lacks a fix that gfx1151 needs for its registers", "{host}boot Linux 6.18.4 or later")], &[
        line("lemonade-sdk/lemonade@e385039ed", "Your kernel may be «missing the gfx1151 CWSR fix»"),
    ]),
    symptom(&[cause(LIBRARY_FAULT, Any, "ComfyUI's dynamic VRAM cannot hook this HIP runtime", "start it with --disable-dynamic-vram || upgrade comfy-aimdo")], &[
        line("Comfy-Org/comfy-aimdo#74", "aimdo: a.c:37:«ERROR:aimdo_»setup_hooks: funchook_prepare(cuMemAlloc_v2) failed").if_amd(),
    ]).vague(),
    symptom(&[cause(CPU_BUILD, Any, "the launcher did not detect the AMD GPU, and installed torch's CPU build", "install ROCm's torch, which `rocmkit find torch` names")], &[
        line("unslothai/unsloth#7301", "No GPU detected -- «installing CPU-only PyTorch».").if_amd(), line("vladmandic/sdnext@058a7f0cf", "Torch: «CPU version installed and ROCm is available»"),
    ]).vague(),
    symptom(&[cause(MEMORY_LIMIT, Any, "HIP could not pin that much of the host's memory, and llama.cpp goes on without", "{set GGML_CUDA_NO_PINNED=1}").harmless()], &[
        line("ggml-org/llama.cpp#9629", "failed to allocate 1900.00 «MiB of pinned memory»: invalid argument").if_amd(),
    ]).bare(),
    symptom(&[cause(LIBRARY_FAULT, Any, "Blender's renderer fails with this release of HIP or of the driver", "turn HIP RT off || upgrade Blender, and the driver or ROCm").warns()], &[
        line(CYCLES, "Illegal address «in HIP queue» copy_from_device (integrator_shade_surface)"), line(CYCLES, "Launch failed in hipStreamSynchronize(s) (intern/«cycles/device/hip/»queue.cpp:110)").with(&[&[" in hip"]]),
        line(CYCLES, "«Failed to create HIPRT context»"), line(CYCLES, "«Failed to create HIP context» (Invalid value)"), line(CYCLES, "«Cycles HIP: driver crashed», continuing without HIP."),
    ]).first(setup::gpu_failure).bare(),
];
