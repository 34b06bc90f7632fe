//! HIP kernels that are right on wave32 and wave64, and their launcher.
