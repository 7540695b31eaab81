//! Letting the runner choose what `random` gives to a Python generator.

use std::path::Path;

use super::Program;
use crate::Result;
use crate::base::files;
use crate::base::words::word;
use crate::cache::Entry;

const WRAPPER: &str = include_str!("steering.py");

impl Program {
    /// If this is a Python program, has it run inside `steering.py`.
    pub fn steered(mut self) -> Result<Self> {
        if let Some(script) = self.launch.script {
            let write = |folder: &Path| files::write(&folder.join("steering.py"), WRAPPER);
            let folder = Entry::new(&["steering", WRAPPER])?.filled(write)?;
            self.launch.command.insert(script, word(folder.join("steering.py")));
            self.launch.sandbox.read.push(folder);
        }
        Ok(self)
    }
}
