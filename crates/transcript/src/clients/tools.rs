//! What a call to each client's tools does.

use crate::commands::effects::{self, MAX_SUBJECT_BYTES, patched_files};
use crate::model::{Action, Excerpt, Goal, Kind, Lines, Task, TaskChange, Write};
use crate::source::json::{Json, Object};
use crate::text::{clip, fingerprint, listed, resolve};

/// Claude Code and Gemini CLI show this many lines when no limit is given.
const DEFAULT_READ_LINES: usize = 2_000;
const SEARCH_TOOLS: &str = "Grep Glob LS WebSearch grep_search search_file_content glob list_directory \
    google_web_search grep_files list_dir";

pub(crate) fn action(tool: &str, input: Json<'_>, directory: &str) -> Action {
    let fields = input.object();
    let first_of = |keys: &[&str]| keys.iter().map(|key| fields.string(key)).find(|text| !text.is_empty());
    let path = || first_of(&["file_path", "absolute_path", "notebook_path", "path"]).unwrap_or_default();
    let plain = |kind, subject: &str| Action {
        kind,
        subject: clip(subject, MAX_SUBJECT_BYTES).into_owned(),
        key: key(tool, input),
        goals: vec![Goal::of(tool)],
        ..Action::default()
    };
    let planning = |change| Action { tasks: Some(change), ..plain(Kind::Other, "") };
    match tool {
        "Bash" | "exec_command" | "shell" | "shell_command" | "run_shell_command" => {
            let directory = resolve(directory, &first_of(&["workdir", "dir_path"]).unwrap_or_default());
            effects::action(&command_line(fields.get("command").or(fields.get("cmd"))), &directory)
        }
        "Read" | "read_file" => {
            let path = resolve(directory, &path());
            let (goals, read) = (vec![Goal::of(&path)], plain(Kind::Read, &path));
            Action { goals, reads: vec![Excerpt { path, lines: lines_read(&fields) }], ..read }
        }
        _ if listed(SEARCH_TOOLS, tool) => {
            plain(Kind::Search, &first_of(&["pattern", "query", "path", "dir_path"]).unwrap_or_default())
        }
        "Edit" | "MultiEdit" | "NotebookEdit" | "replace" => edit([(&*path(), false)], input, directory),
        "Write" | "write_file" => Action { overwrites: true, ..edit([(&*path(), false)], input, directory) },
        "apply_patch" => {
            let patch = fields.get("input").or(input).string();
            let overwrites = patch.contains("*** Add File: ") && !patch.contains("*** Update File: ");
            Action { overwrites, ..edit(patched_files(&patch), input, directory) }
        }
        "TodoWrite" | "write_todos" | "update_plan" => {
            let list = fields.get("todos").or(fields.get("plan")).items();
            planning(TaskChange::Replace(list.iter().map(|item| task(&item.object())).collect()))
        }
        "TaskCreate" => planning(TaskChange::Add(task(&fields))),
        "TaskUpdate" => {
            let (id, text) =
                (fields.get("taskId").0.trim_matches('"').into(), fields.string("subject").into());
            planning(TaskChange::Update(Task { id, text, status: fields.string("status").into() }))
        }
        "AskUserQuestion" | "ask_user" | "request_user_input" => plain(Kind::Ask, ""),
        "ExitPlanMode" => plain(Kind::Plan, ""),
        "exec" => plain(Kind::Other, &input.string()),
        _ => plain(Kind::Other, &first_of(&["description", "url", "query", "skill"]).unwrap_or_default()),
    }
}

/// `files` are paths, each with whether it is deleted.
pub(crate) fn edit<'a>(
    files: impl IntoIterator<Item = (&'a str, bool)>,
    input: Json<'_>,
    directory: &str,
) -> Action {
    let writes: Vec<_> =
        files.into_iter().map(|(path, deletes)| Write { path: resolve(directory, path), deletes }).collect();
    let goals = writes.iter().map(|write| Goal::of(("edit", &write.path))).collect();
    let paths: Vec<&str> = writes.iter().map(|write| &*write.path).collect();
    let subject = clip(&paths.join(", "), MAX_SUBJECT_BYTES).into_owned();
    Action { kind: Kind::Edit, subject, key: key("edit", input), goals, writes, ..Action::default() }
}

/// A command given as a string, or as `["bash", "-lc", STRING]`.
pub(crate) fn command_line(command: Json<'_>) -> String {
    let words: Vec<_> = command.items().into_iter().map(Json::string).collect();
    match words.as_slice() {
        [] => command.string().into_owned(),
        [_, flag, line] if matches!(&**flag, "-c" | "-lc") => line.to_string(),
        _ => words.join(" "),
    }
}

/// The same for the same arguments in any order, whatever the model says about them.
fn key(tool: &str, input: Json<'_>) -> u64 {
    let fields = input.object();
    let arguments = fields.fields().filter(|(name, _)| !matches!(&**name, "description" | "instruction"));
    let sum = arguments.map(|(name, value)| fingerprint((name, value.0))).reduce(u64::wrapping_add);
    fingerprint((tool, sum.unwrap_or_else(|| fingerprint(input.0))))
}

fn lines_read(fields: &Object<'_>) -> Lines {
    if fields.get("pages").is_present() {
        return Lines::Selected(fingerprint(fields.get("pages").0));
    }
    let first = fields.get("offset").or(fields.get("start_line")).count().unwrap_or(1).max(1);
    let count = fields.get("limit").count().unwrap_or(DEFAULT_READ_LINES);
    Lines::Between(first, fields.get("end_line").count().unwrap_or((first - 1).saturating_add(count)))
}

fn task(fields: &Object<'_>) -> Task {
    let text =
        fields.get("content").or(fields.get("subject")).or(fields.get("step")).or(fields.get("description"));
    let text = clip(&text.string(), MAX_SUBJECT_BYTES).into_owned();
    Task { id: String::new(), text, status: fields.string("status").into() }
}
