//! Holds a store to its caps without scanning it on every run.
//!
//! The `usage` file has two little-endian 64-bit numbers: the bytes charged to runs, and the time of
//! the last sweep. A run is charged before it grows, so the figure can be too high but never too
//! low. A sweep puts it right, and also replaces a file that is missing or damaged.

use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::Duration;
use std::{io, thread};

use super::layout::{self, LAST, LIFETIME, STORE_BYTES};
use super::saved;
use crate::sys::files::{self, FileExt};
use crate::sys::paths;

/// A sweep leaves this much, so that a full store is not swept again at once.
const SWEPT_BYTES: u64 = STORE_BYTES / 8 * 7;
const SWEEP_EVERY: Duration = Duration::from_secs(60 * 60);
/// A process that was suspended while it held the lock must not hold up the others for long.
const LOCK_TRIES: u32 = 2000;

/// What a file of this size is charged: whole blocks, in steps that grow with the file.
pub fn charge(bytes: u64) -> u64 {
    bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(4096))
}

/// Charges `bytes` to the store in `folder`, after making room for them.
///
/// The result holds the store's lock. Keep it until the file has grown, so that no sweep comes between.
pub fn reserve(folder: &Path, bytes: u64) -> io::Result<File> {
    let file = files::private().open(folder.join("usage"))?;
    lock(&file)?;
    let mut record = [[0; 8]; 2];
    let whole = file.read_exact_at(record.as_flattened_mut(), 0).is_ok();
    let [mut used, mut swept] = record.map(u64::from_le_bytes);
    let now = layout::now().as_secs();
    if !whole || used.saturating_add(bytes) > STORE_BYTES || now.abs_diff(swept) >= SWEEP_EVERY.as_secs() {
        (used, swept) = (sweep(folder), now);
    }
    file.write_all_at([used + bytes, swept].map(u64::to_le_bytes).as_flattened(), 0)?;
    Ok(file)
}

fn lock(file: &File) -> io::Result<()> {
    for _ in 0..LOCK_TRIES {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            // On a file system without locks, the caps are only less exact.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok(()),
        }
    }
    Err(io::ErrorKind::TimedOut.into())
}

/// Removes the oldest runs, and those that expire before the next sweep. Returns the charge for the rest.
fn sweep(folder: &Path) -> u64 {
    paths::remove_older(paths::children(folder.join(LAST)), LIFETIME);
    let (mut seen, mut kept) = (0, 0);
    for entry in saved::scan([folder.to_owned()]) {
        seen += charge(entry.bytes);
        if seen <= SWEPT_BYTES && entry.age() < LIFETIME - SWEEP_EVERY {
            kept = seen;
        } else {
            let _ = fs::remove_file(entry.path);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_grows_after_a_sweep_still_fits() {
        assert_eq!(charge(layout::RUN_BYTES), STORE_BYTES - SWEPT_BYTES);
        assert_eq!([0, 1, 4096, 4097, 100_000].map(charge), [0, 4096, 4096, 8192, 114_688]);
    }
}
