//! What holds of any input, tried on seeded random ones. `SEED=n` tries others.

mod damage;
mod generate;
mod interpret;
mod paths;
mod program;
mod spelling;
