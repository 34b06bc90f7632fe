//! What does this ROCm error log mean?
