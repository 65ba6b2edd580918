//! Links GCC's unwinder into the command on Linux. Loading `libgcc_s.so` slows a short run.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_native_gnu = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("-linux-gnu");
    // A static build has the unwinder already.
    if !is_native_gnu || variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    let linker = env::var_os("RUSTC_LINKER").unwrap_or("cc".into());
    let Ok(found) = Command::new(linker).arg("-print-file-name=libgcc_eh.a").output() else { return };
    let found = String::from_utf8_lossy(&found.stdout);
    if Path::new(found.trim()).is_file() {
        for argument in ["-Wl,--whole-archive", found.trim(), "-Wl,--no-whole-archive"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}
