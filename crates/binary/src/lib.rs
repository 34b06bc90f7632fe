//! Which AMD GPU code does this file hold, and which libraries does it need?
