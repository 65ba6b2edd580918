//! The parts of a set-up that are the same for every agent client. Nothing here knows a client.

pub mod changes;
pub mod launcher;
pub mod reach;
pub mod recipe;
pub mod record;
pub mod settings;
pub mod site;
pub mod trial;
