//! Runs compiled AMDGPU code on the CPU, for the kernels' tests.
