//! `andon board`, full screen, in real tmux.

mod answers;
mod looks;
mod rig;
mod terminal;
mod window;
mod work;
