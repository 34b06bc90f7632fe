//! What the name of a macro or a build variable says about it.

/// Whose GPUs a switch turns on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vendor {
    Amd,
    Other,
}

/// Whether `text` contains one of the lower-case `parts`, in any letter case.
pub(crate) fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| {
        let mut windows = text.as_bytes().windows(part.len());
        windows.any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
    })
}

/// A file's extension in lower case, or `""`.
pub(crate) fn extension(name: &str) -> String {
    name.rsplit_once('.')
        .map_or("", |(_, extension)| extension)
        .to_ascii_lowercase()
}

/// The lower-case words of `SNAKE_CASE`, `kebab-case` or `camelCase`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_ascii_lowercase();
        spaced.push(if letter.is_ascii_alphanumeric() {
            letter.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The vendor that a switch such as `USE_ROCM`, `GGML_USE_HIP` or `CUDA_FOUND` stands for.
pub(crate) fn vendor(name: &str) -> Option<Vendor> {
    match name {
        "__HIPCC__" | "__HIP_PLATFORM_AMD__" | "HIP_PLATFORM_AMD" => return Some(Vendor::Amd),
        "__CUDA_ARCH__" | "CUDA_VERSION" | "CUDART_VERSION" => return Some(Vendor::Other),
        // Removed in ROCm 6.0, but many builds define it themselves, and only for AMD.
        "__HIP_PLATFORM_HCC__" => return Some(Vendor::Amd),
        _ if name.starts_with("__CUDACC") => return Some(Vendor::Other),
        _ => {}
    }
    if !["HIP", "ROCM", "CUDA", "NV", "MUSA"]
        .iter()
        .any(|word| name.contains(word))
    {
        return None;
    }
    let words = name.split('_').filter(|word| !word.is_empty());
    if words
        .clone()
        .any(|word| matches!(word, "NO" | "NOT" | "DISABLE" | "WITHOUT"))
    {
        return None;
    }
    let filler = |word: &str| matches!(word, "ENABLED" | "FOUND" | "BACKEND" | "BUILD");
    match words.rev().find(|word| !filler(word))? {
        "HIP" | "ROCM" => Some(Vendor::Amd),
        "CUDA" | "NVIDIA" | "NVCC" | "MUSA" => Some(Vendor::Other),
        _ => None,
    }
}
