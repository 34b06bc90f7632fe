//! Which ROCm or HIP is this string, header or install?
