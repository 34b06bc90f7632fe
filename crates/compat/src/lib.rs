//! Will this software run on this AMD GPU with this ROCm, and if not, why?
