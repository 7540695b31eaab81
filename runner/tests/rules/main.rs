//! The rules themselves, with no process behind them, and the order of the modules.

mod expectations;
mod layers;
mod scoring;
mod transcripts;
mod verdicts;
