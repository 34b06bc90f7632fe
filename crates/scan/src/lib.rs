//! Which AMD GPU code is in this folder or archive, and what does this machine have?

pub mod kernel_folder;
pub mod machine;
