# shellcheck shell=bash
# Codex sources this before a noisy command, with the names of the command's programs.
# It starts the same shell string again under squeeze; in that second shell it does nothing.
if [ -n "${SQUEEZE_INNER-}" ]; then
    unset SQUEEZE_INNER
    return 0
fi
# A new shell would not have this one's functions and aliases. Only squeeze's own can be spared.
for squeeze_word in "$@"; do
    case $(typeset -f -- "$squeeze_word" || command -v -- "$squeeze_word") in
        /* | *'squeeze hook alias'*) ;;
        *) return 0 ;;
    esac
done
squeeze_word=${BASH_EXECUTION_STRING:-${ZSH_EXECUTION_STRING-}}
if [ -n "$squeeze_word" ] && [ ! -t 1 ] && [ -x @SQUEEZE@ ]; then
    SQUEEZE_INNER=1 exec @SQUEEZE@ hook codex-shell -- "${BASH:-$ZSH_ARGZERO}" -c "$squeeze_word"
fi
