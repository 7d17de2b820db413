//! Kills, disks, damage and clocks: nothing that was acknowledged is lost, and each refusal names its cause.

mod clock;
mod damage;
mod disk;
mod kills;
mod rivals;
