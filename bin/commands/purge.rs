//! `squeeze purge`: removes all that squeeze has stored.

use std::process::ExitCode;
use std::{fs, io};

use crate::store;
use crate::sys::term;

pub fn run() -> anyhow::Result<ExitCode> {
    let (mut report, mut status) = (String::new(), ExitCode::SUCCESS);
    for root in store::roots() {
        match fs::remove_dir_all(&root) {
            Ok(()) => report += &format!("Removed {}\n", term::safe(&root.to_string_lossy())),
            Err(error) if error.kind() == io::ErrorKind::NotFound || !root.exists() => {}
            Err(error) => {
                term::warn(format_args!("cannot remove {}: {error}", root.display()));
                status = ExitCode::from(2);
            }
        }
    }
    term::print(if report.is_empty() && status == ExitCode::SUCCESS {
        "Nothing is stored.\n"
    } else {
        &report
    })?;
    Ok(status)
}
