//! Seeded property tests: every fast path, on every instruction set and at several thread counts,
//! must equal a plain loop.

mod algorithms;
mod cases;
mod distances;
mod many_centres;
mod prediction;
mod reference;
mod rules;
mod search;
mod seeding;
mod shards;
mod winner;
