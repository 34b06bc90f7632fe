//! What is known about ROCm releases.
