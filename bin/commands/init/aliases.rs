//! Shell code that sends noisy tools through squeeze, which decides for each call whether to filter.
//!
//! They are functions, since an alias would lose the tool's completions. A name that the user has
//! already defined, or that is not installed, is left alone.

use crate::policy::NOISY;

/// For bash and zsh.
pub fn posix(shell: &str) -> String {
    format!(
        r#"# In ~/.{shell}rc:  eval "$(squeeze init {shell})"
for squeeze_tool in {NOISY}; do
    typeset -f "$squeeze_tool" >/dev/null && continue
    command -v "$squeeze_tool" >/dev/null || continue
    eval "function $squeeze_tool {{
        if [ -t 1 ] && command -v squeeze >/dev/null; then
            command squeeze hook alias -- $squeeze_tool \"\$@\"
        else
            command $squeeze_tool \"\$@\"
        fi
    }}"
done
unset squeeze_tool
"#
    )
}

pub fn fish() -> String {
    format!(
        r#"# In ~/.config/fish/config.fish:  squeeze init fish | source
for squeeze_tool in {NOISY}
    functions --query $squeeze_tool; and continue
    command --query $squeeze_tool; or continue
    function $squeeze_tool --inherit-variable squeeze_tool
        if command --query squeeze
            command squeeze hook alias -- $squeeze_tool $argv
        else
            command $squeeze_tool $argv
        end
    end
end
set --erase squeeze_tool
"#
    )
}
