//! Whether an agent could replace a binary. Hooks run outside a client's sandbox, so they must not run such a one.

use std::env;
use std::path::{Path, PathBuf};

use crate::git;
use crate::sys::paths;

/// Folders in which a project keeps its packages.
const ENVIRONMENTS: [&str; 5] = [".pixi", ".venv", ".yarn", "node_modules", "venv"];
/// What marks a Python environment as that of an installed tool, and so as no project's.
const TOOL_RECEIPTS: [&str; 2] = ["pipx_metadata.json", "uv-receipt.toml"];

/// Whether `path` is in the project that the current folder belongs to. A home folder is no project.
pub fn is_in_this_project(path: &Path) -> bool {
    let (Ok(here), Some(home)) = (env::current_dir(), paths::home()) else { return false };
    let holds = |project: &Path| {
        !real(&home).starts_with(project) && forms(path).any(|path| path.starts_with(project))
    };
    holds(&here) || git::work_tree(&here).is_some_and(holds)
}

/// Whether `path` is among the packages of any project.
pub fn is_in_an_environment(path: &Path) -> bool {
    // A global package has a `node_modules` of its own, so the outermost decides.
    let outermost =
        |path: &Path| path.ancestors().filter(|folder| is_environment(folder)).last().map(is_global);
    forms(path).any(|path| outermost(&path) == Some(false))
}

fn is_environment(folder: &Path) -> bool {
    ENVIRONMENTS.iter().any(|name| folder.ends_with(name)) || folder.join("pyvenv.cfg").exists()
}

fn is_global(environment: &Path) -> bool {
    environment.ends_with("lib/node_modules") && !environment.with_file_name("package.json").exists()
        || TOOL_RECEIPTS.iter().any(|name| environment.join(name).exists())
}

/// The path, and each that its links lead through. To replace any of them is to replace the binary.
fn forms(path: &Path) -> impl Iterator<Item = PathBuf> {
    let in_real_folder = |path: &Path| Some(real(path.parent()?).join(path.file_name()?));
    let target = move |link: &PathBuf| in_real_folder(&link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(in_real_folder(path), target).take(paths::MAX_LINKS).chain([path.to_owned()])
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
