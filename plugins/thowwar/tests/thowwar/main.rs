//! The plugin against a model that shares no code with it.

mod adversary;
mod model;
mod rules;
mod strategies;
