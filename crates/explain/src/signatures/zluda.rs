//! Errors of ZLUDA, which runs CUDA programs on HIP.

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{Fact, cause, setup};

/// An error of cuBLAS itself on a machine with only an AMD card shows ZLUDA, which the log may not name.
#[rustfmt::skip]
const CUBLAS_ON_AMD: &[Fact] = &[
    Either(&[Has(Mark::Zluda), Has(Mark::AmdGpu), Gpu(&["gfx"])]), Either(&[Has(Mark::Zluda), Not(&Integrated)]), Not(&Has(Mark::NvidiaGpu)), Not(&Has(Mark::HipRuntime)),
];

#[rustfmt::skip]
pub(super) static GROUPS: &[Group] = &[
    symptom(&[
        cause(VERSION_MISMATCH, Any, "the ZLUDA that was downloaded is not the version that the front end calls",
            "delete the front end's .zluda folder, so that it downloads ZLUDA again").when(&[Near(&["function '"])]),
        cause(FEATURE_UNSUPPORTED, Any, "this front end uses ZLUDA only on Windows", "drop --use-zluda, and use ROCm's torch, which `rocmkit find torch` names").when(&[Near(&["/home/"])]),
        cause(MISSING_LIBRARY, Any, "ZLUDA did not load: the HIP SDK is missing, or is another version than this ZLUDA was built for",
            "install the HIP SDK that the front end names, point HIP_PATH at it, and delete the .zluda folder"),
        cause(MISSING_LIBRARY, Any, "ZLUDA's files are incomplete: the download failed, or a virus scanner removed them", "exempt the .zluda folder from the scanner, and delete it"),
    ], &[
        line(WEBUI, "«Failed to load ZLUDA»: function 'zluda_get_nightly_flag' not found").unless(&["list index"]),
        line(WEBUI, "«Failed to install ZLUDA»: HTTP Error 404"), line(WEBUI, "«Could not find ZLUDA» from PATH."),
        line(WEBUI, "«ZLUDA: failed to automatically patch» torch: denied"),
    ]).test("hipInfo").vague(),
    symptom(&[
        cause(VERSION_MISMATCH, Any, "ZLUDA, torch and the HIP SDK are not versions that work together, as when two SDKs are installed",
            "keep only the HIP SDK that the front end names, then delete the venv and .zluda folders"),
        cause(IGPU_FIRST, Any, "ZLUDA took the GPU inside the CPU", "{set HIP_VISIBLE_DEVICES=1}").only(&[MayHaveIntegrated]),
    ], &[
        line(WEBUI, "«ZLUDA device failed to pass basic operation test»: index=0"),
    ]).first(setup::gpu_failure).vague(),
    symptom(&[cause(CUDA_BUILD, Any, "NVIDIA's own cuBLAS ran under ZLUDA, because its DLL was not replaced",
        "copy ZLUDA's cublas.dll and cusparse.dll over the program's cublas64_11.dll and cusparse64_11.dll, or run the front end's patch script again")
        .when(CUBLAS_ON_AMD)], &[
        line("githubcto/FramePack-ZLUDA#1", "ZLUDA\nCUDA error: «CUBLAS_STATUS_NOT_SUPPORTED when calling `cublasSgemm»( handle"),
        line(TORCH, "ZLUDA\nCUDA error: «CUBLAS_STATUS_NOT_SUPPORTED when calling `cublasGemm»Ex( handle"),
        line("lshqqytiger/ZLUDA#33", "ZLUDA\nCUDA error: «the requested functionality is not supported»"),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "ZLUDA cannot compile or run this CUDA code", "turn that part off || use ROCm's own torch, which `rocmkit find torch` names").when(&[Has(Mark::Zluda)])], &[
        line("lshqqytiger/ZLUDA#108", "ZLUDA\nValueError: «Unknown CUDA arch» (8.8+PTX) or GPU not supported"),
        line("vosen/ZLUDA@8a7931be", "thread '<unnamed>' «panicked at zluda»\\src\\lib.rs:1:1:\nnot implemented").near(&["not implemented", "not yet implemented"]),
        line("vosen/ZLUDA@8a7931be", "ZLUDA\n«CUDA_ERROR_NOT_SUPPORTED»"), line("nvidia-cuda-nvrtc-cu12 12.9.86", "ZLUDA\n«nvrtc: error»: invalid value for --gpu-architecture"),
        line(TORCH, "ZLUDA\n«FATAL: kernel `fmha_cutlass»F_f32_aligned_64x64_rf_sm80` is for sm80-sm100, but was built for sm37"),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Any, "ZLUDA's cuBLAS found no rocBLAS to hand the work to, or none with kernels for {gpu}",
        "install a HIP SDK that covers the GPU, and point HIP_PATH at it").when(&[Has(Mark::Zluda)])], &[
        line("vosen/ZLUDA#604", "CUDA error: the function «requires an architectural feature absent» from the device\nat C:\\ZLUDA\\ggml-cuda.cu"),
        line("patientx/ComfyUI-Zluda#161", "ZLUDA\nCUDA error: CUBLAS_STATUS_INTERNAL_ERROR «when calling `cublasCreate»(handle)`"),
    ]).vague(),
    symptom(&[cause(VERSION_MISMATCH, Any, "this Triton takes ZLUDA for an NVIDIA GPU", "install the Triton build that the front end names")], &[
        line("patientx/ComfyUI-Zluda#369", "«TRITON_OVERRIDE_ARCH must have the form» ^sm"),
    ]).vague(),
    symptom(&[cause(NOT_IN_BUILD, Any, "this ZLUDA was linked without its own part of LLVM", "use a release from ZLUDA's makers")], &[
        line("vosen/ZLUDA#334", "libnvcuda.so: «undefined symbol: LLVMZluda»BuildFence"),
    ]),
    symptom(&[cause(MISSING_LIBRARY, Any, "ZLUDA is not in use, so the program looked for NVIDIA's driver: the program was started without it, or the HIP SDK is missing",
        "start the program with its ZLUDA script, and check that HIP_PATH names the HIP SDK").when(&[Has(Mark::Zluda)])], &[
        line("CS1o/Stable-Diffusion-Info#15", "ZLUDA\nRuntimeError: «Found no NVIDIA driver» on your system."),
        line("vosen/ZLUDA#674", "ZLUDA\nCUDA failure 35: «CUDA driver version is insufficient for» CUDA runtime version"),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Any, "ZLUDA's stand-in for this CUDA library needs a library of the HIP SDK that is missing, or is of another version",
        "install the HIP SDK that this ZLUDA was built for, and {prepend PATH={rocm}\\bin}").when(&[Has(Mark::Zluda)])], &[
        line("patientx/ComfyUI-Zluda#365", "Error loading \"D:\\ComfyUI-Zluda\\torch\\lib\\«cufft64_»10.dll\" or one of its dependencies.").with(&[&["its dependencies"]]),
        line("patientx/ComfyUI-Zluda@8622f33e", "Error loading \"D:\\ComfyUI-Zluda\\torch\\lib\\«cufftw64_»10.dll\" or one of its dependencies.").with(&[&["its dependencies"]]),
    ]).vague(),
    symptom(&[cause(MISSING_LIBRARY, Windows, "zluda.exe is missing: its download failed, or a virus scanner removed it", "exempt its folder from the scanner, and run the front end's patch script again")], &[
        line("cmd", "'.\\zluda\\«zluda.exe' is not recognized» as an internal or external command"),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "torch calls cuBLASLt, which ZLUDA does not implement", "{set DISABLE_ADDMM_CUDA_LT=1} || use ROCm's own torch, which `rocmkit find torch` names").when(CUBLAS_ON_AMD)], &[
        line("lshqqytiger/ZLUDA#53", "ZLUDA\nRuntimeError: CUDA error: «CUBLAS_STATUS_NOT_SUPPORTED» when calling `cublasLtMatmulAlgoGetHeuristic").unless(&["cublasSgemm", "cublasGemm", "ROCm error"]),
    ]),
    symptom(&[cause(FEATURE_UNSUPPORTED, Any, "ZLUDA does not implement this part of CUDA, such as cuDNN, cuBLASLt or cuFFT",
        "turn that off (torch.backends.cudnn.enabled = False; {set DISABLE_ADDMM_CUDA_LT=1}) || use ROCm's own torch, which `rocmkit find torch` names").when(&[Has(Mark::Zluda)])], &[
        line(TORCH, "ZLUDA\nRuntimeError: cuDNN error: «CUDNN_STATUS_»INTERNAL_ERROR"),
        line(TORCH, "ZLUDA\nRuntimeError: cuFFT error: «CUFFT_»INTERNAL_ERROR").near(&["cuFFT error"]),
        line(TORCH, "ZLUDA\nRuntimeError: GET was «unable to find an engine to execute» this computation"),
        line(USUAL, "ZLUDA\n«[ZLUDA] HIPRTC failed»: 11"),
        line("vosen/ZLUDA#613", "ZLUDA\n«Failed to load CUDA kernel from» 'kernel_compute_75.ptx'"),
        line("LykosAI/StabilityMatrix#1508", "ZLUDA\n«cuDNN Frontend error»: No execution plans support the graph"),
        line("Comfy-Org/ComfyUI#2829", "ZLUDA\nRuntimeError: «CUDA error: operation not supported»"),
    ]),
];
