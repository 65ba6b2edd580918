//! Plans and applies: terraform, kubectl, ansible and helm. What changes is the answer, and the rest is noise.

use super::format::Format;
use crate::lines::Line;
use crate::parse::role::Role;
use crate::text::Text;

#[derive(Default)]
pub(super) struct Plan {
    /// The lines are those of a change: its resource and its values.
    in_change: bool,
}

impl Format for Plan {
    fn opens(line: &Line) -> bool {
        let text = line.text;
        text.starts_any(&[
            "PLAY [",
            "TASK [",
            "Terraform used the",
            "Terraform will perform",
            "OpenTofu will perform",
        ]) || text.ends("]") && text.has(": Refreshing state...")
            || text.ends(" has changed:")
            || text.ends("\"") && text.has("Looks like there are no changes for ")
            || kubectl_verdict(text).is_some()
    }

    fn read(&mut self, line: &Line) -> Option<Role> {
        let text = line.text;
        let is_change = text.starts("# ")
            && text.has_any(&[" will be ", " must be ", " has ", " is tainted"])
            || text.starts_any(&["changed: [", "Changes to Outputs:", "Outputs:"])
            || text.ends_any(&[" has changed:", " has been added:", " has been removed:"]);
        let is_continued =
            self.in_change && (line.indent > 0 || text.starts_any(&["+", "-", "}"]) || text.has(" = "));
        self.in_change = is_change || is_continued || self.in_change && text.is_empty();
        if is_change || is_continued && !text.is_empty() {
            let is_unknown = text.starts("+ ") && text.ends("= (known after apply)");
            return Some(if is_unknown { Role::Noise } else { Role::CONTENT });
        }
        if let Some(verdict) = kubectl_verdict(text) {
            return Some(if verdict.is("unchanged") { Role::Noise } else { Role::CONTENT });
        }
        let status = text.past(": ").unwrap_or_default();
        if text.starts_any(&["Plan: ", "Apply complete!", "Destroy complete!", "No changes."])
            || status.starts("ok=")
        {
            Some(Role::SUMMARY)
        } else if text.starts_any(&["PLAY ", "TASK [", "RUNNING HANDLER ["]) {
            Some(Role::HEADING)
        } else if status.starts_any(&[
            "Destruction complete",
            "Modifications complete",
            "Destroying...",
            "Modifying...",
        ]) || text.has_any(&["] Patch ", "] Deleting ", "] Created a new ", "] Replaced "])
        {
            Some(Role::CONTENT)
        } else if status.starts_any(&["Creating...", "Creation complete", "Still "]) {
            Some(Role::PROGRESS)
        } else {
            (status.starts_any(&["Refreshing state...", "Reading...", "Read complete"])
                || text.starts_any(&["ok: [", "skipping: ["]) && !text.ends("{")
                || text.has("there are no changes for "))
            .then_some(Role::Noise)
        }
    }
}

/// The word after the resource in `deployment.apps/web configured`.
fn kubectl_verdict(text: &[u8]) -> Option<&[u8]> {
    text.last().filter(|last| b"d)".contains(last))?;
    let text =
        text.strip_suffix(b" dry run)").and_then(|rest| rest.strip_suffix(b" (server")).unwrap_or(text);
    let text = text.strip_suffix(b" (dry run)").unwrap_or(text);
    if !text.ends_any(&[" unchanged", " configured", " created", " deleted", " pruned", " replaced"]) {
        return None;
    }
    let resource = text.first_word();
    let verdict = &text[resource.len() + 1..];
    (resource.contains(&b'/') && !verdict.contains(&b' ')).then_some(verdict)
}
