//! Errors of desktop front ends, of their launchers, and of ZLUDA.

use super::rows::{Group, line, symptom};
use super::sources::*;
use crate::clues::Mark;
use crate::codes::*;
use crate::diagnose::Fact::*;
use crate::diagnose::On::*;
use crate::diagnose::{cause, setup};

pub(super) const WEBUI: &str = "lshqqytiger/stable-diffusion-webui-amdgpu@e61adddd";

#[rustfmt::skip]
pub(super) const GROUPS: &[Group] = &[
    symptom(&[
        cause(VERSION_MISMATCH, Any, "the ZLUDA that was downloaded is not the version that the front end calls",
            "delete the front end's .zluda folder, so that it downloads ZLUDA again").when(&[Near(&["function '"])]),
        cause(FEATURE_UNSUPPORTED, Linux, "this front end uses ZLUDA only on Windows", "drop --use-zluda, and use ROCm's torch, which `rocmkit find torch` names").when(&[Near(&["/.zluda/"])]),
        cause(MISSING_LIBRARY, Any, "ZLUDA did not load: the HIP SDK is missing, or is another version than this ZLUDA was built for",
            "install the HIP SDK that the front end names, point HIP_PATH at it, and delete the .zluda folder"),
        cause(MISSING_LIBRARY, Any, "ZLUDA's files are incomplete: the download failed, or a virus scanner removed them", "exempt the .zluda folder from the scanner, and delete it"),
    ], &[
        line(WEBUI, "«Failed to load ZLUDA»: function 'zluda_get_nightly_flag' not found"),
        line(WEBUI, "«Failed to install ZLUDA»: HTTP Error 404"), line(WEBUI, "«Could not find ZLUDA» from PATH."),
        line(WEBUI, "«ZLUDA: failed to automatically patch» torch: denied"),
    ]).test("hipInfo").vague(),
    symptom(&[
        cause(ROCBLAS_NO_KERNELS, Any, "the HIP SDK has no rocBLAS kernels for {gpu}", "use ROCm's own torch, which `rocmkit find torch` names"),
        cause(IGPU_FIRST, Any, "ZLUDA took the GPU inside the CPU", "{set HIP_VISIBLE_DEVICES=1}"),
    ], &[
        line(WEBUI, "«ZLUDA device failed to pass basic operation test»: index=0"),
    ]).first(setup::gpu_failure).vague(),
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
];
