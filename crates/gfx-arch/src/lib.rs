//! What can this AMD GPU do, and which targets should this build have?
