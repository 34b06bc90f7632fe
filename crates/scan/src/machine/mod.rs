//! Reads a host, a root folder or a snapshot into a machine.
