//! The flags that say which machine is meant.
