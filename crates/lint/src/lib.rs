//! What in this source tree will break on ROCm?
