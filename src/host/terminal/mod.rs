//! A tmux client on a pseudo-terminal, for one viewer.
