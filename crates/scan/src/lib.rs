//! Which AMD GPU code is in this folder or archive, and what does this machine have?

pub mod machine;
