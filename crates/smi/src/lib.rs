//! Which AMD GPUs are in this machine, and how are they linked?
