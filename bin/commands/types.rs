//! `squeeze types`: the kinds of content that squeeze knows, and links named after them.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::Context;
use serde_json::json;
use squeeze::Type;

use crate::sys::term::{self, Colour, Style};

const LINK_PREFIX: &str = "squeeze-";

#[derive(clap::Args)]
pub struct Args {
    /// Make a link named squeeze-TYPE for each type in this folder
    #[arg(long, value_name = "DIR")]
    link: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The type that a program named `squeeze-TYPE` stands for.
pub fn of_link(program: &Path) -> Option<Type> {
    Type::named(program.file_name()?.to_str()?.strip_prefix(LINK_PREFIX)?)
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if let Some(folder) = &self.link {
            make_links(folder)?;
        }
        if self.json {
            let types = Type::all().map(|known| json!({"name": known.name(), "about": known.about()}));
            term::print_json(&types.collect::<Vec<_>>())?;
        } else {
            let prefix = self.link.map(|folder| folder.join(LINK_PREFIX)).unwrap_or_default();
            let (prefix, colour) = (prefix.to_string_lossy(), Colour::for_stdout());
            let width = Type::all().map(|known| known.name().len()).max().unwrap_or_default();
            let line = |known: Type| {
                let name = colour.paint(Style::Bold, format_args!("{:width$}", known.name()));
                format!("{}{name}  {}\n", term::safe(&prefix), known.about())
            };
            term::print(Type::all().map(line).collect::<String>())?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn make_links(folder: &Path) -> anyhow::Result<()> {
    let program = env::current_exe().context("cannot tell where squeeze is")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    for known in Type::all() {
        let link = folder.join(format!("{LINK_PREFIX}{}", known.name()));
        // A link to any copy of squeeze is ours to replace. Anything else stays, and is an error.
        if fs::read_link(&link).is_ok_and(|target| target.file_name() == program.file_name()) {
            fs::remove_file(&link).with_context(|| format!("cannot replace {}", link.display()))?;
        }
        crate::sys::files::symlink(&program, &link)
            .with_context(|| format!("cannot make {}", link.display()))?;
    }
    Ok(())
}
