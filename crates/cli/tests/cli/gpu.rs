//! `rocmkit gpu`.
