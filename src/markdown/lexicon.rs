//! The English words that mark a rule, a negation or a decision, and those that carry no fact.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The lists that a word is on, as a set of bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Class(u16);

impl Class {
    pub const NOT: Self = Self(1);
    pub const NEVER: Self = Self(1 << 1);
    pub const MUST: Self = Self(1 << 2);
    pub const SHOULD: Self = Self(1 << 3);
    /// Narrows a rule: "only", "unless".
    pub const LIMIT: Self = Self(1 << 4);
    /// Makes a rule of a sentence that it opens.
    pub const ORDER: Self = Self(1 << 5);
    pub const DECISION: Self = Self(1 << 6);
    /// Grammar and emphasis, which a rewording may change freely.
    pub const GLUE: Self = Self(1 << 7);
    /// Too ordinary to be a name, even with a capital.
    pub const COMMON: Self = Self(1 << 8);
    pub const PROGRAM: Self = Self(1 << 9);

    pub const NEGATION: Self = Self::NOT.or(Self::NEVER);
    pub const FORCE: Self = Self::NEGATION.or(Self::MUST).or(Self::SHOULD).or(Self::LIMIT);
    pub const ENGLISH: Self = Self(Self::PROGRAM.0 - 1);

    /// The class of a word in lower case.
    pub fn of(word: &str) -> Self {
        if word.ends_with("n't") || word.ends_with("n’t") {
            return match word {
                _ if word.starts_with("must") => Self::NOT.or(Self::MUST),
                _ => Self::NOT,
            };
        }
        let uncontracted = word.split(['\'', '’']).next().unwrap_or(word);
        CLASSES.get(uncontracted).copied().unwrap_or_default()
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has_any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Whether `word` is on a short list with spaces between its words.
pub(super) fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// `word` without its ending, so that "skips", "skipped" and "skipping" compare equal.
pub(super) fn stem(word: &str) -> &str {
    let strip =
        |ending| word.strip_suffix(ending).filter(|rest: &&str| rest.len() >= 2 && !word.ends_with("ss"));
    let base = ["ing", "ed", "s"].into_iter().find_map(strip).unwrap_or(word);
    let base = base.strip_suffix(['e', 'y']).unwrap_or(base);
    let base = base.strip_suffix('i').unwrap_or(base);
    match base.as_bytes() {
        [.., a, b] if a == b && b.is_ascii_alphabetic() => &base[..base.len() - 1],
        _ => base,
    }
}

static CLASSES: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| {
    let mut classes = HashMap::<&str, Class>::new();
    for (class, words) in [
        (Class::NOT, "not no none nothing nobody nowhere neither nor without cannot dont unable"),
        (Class::NEVER, "never forbidden prohibited banned disallowed"),
        (Class::MUST, "must shall always required mandatory"),
        (Class::SHOULD, "should ought avoid prefer ensure recommended discouraged beware require requires"),
        (Class::LIMIT, "only unless except"),
        (Class::ORDER, ORDERS),
        (Class::DECISION, DECISIONS),
        (Class::GLUE, GLUE),
        (Class::COMMON, COMMON),
        (Class::PROGRAM, PROGRAMS),
    ] {
        for word in words.split_ascii_whitespace() {
            let entry = classes.entry(word).or_default();
            *entry = entry.or(class);
        }
    }
    classes
});

const ORDERS: &str = "add apply ask be bump call check choose close commit confirm consult copy create \
    declare define delete deploy disable do document edit enable escalate escape favor favour fix follow \
    format give include install keep leave let limit lint log make mark mention merge move name notify open \
    pass pin prefix push put quote read rebase rebuild record refer refuse regenerate reject remember remove \
    rename replace reply report respond restart retry return review revoke rotate run sanitize save send set \
    sign skip squash start stay stick stop store tag take talk tell test treat try turn update use validate \
    verify wait watch wrap write";

const DECISIONS: &str = "decide decided decides decision decisions chose chosen choose opted agreed settled \
    adopted rejected approved picked selected instead deferred postponed dropped switched deprecated reverted \
    ruled concluded resolved standardized standardised replaced favor favour blocked blocker caveat workaround";

const PROGRAMS: &str = "apt apt-get brew bun bundle cargo chmod cmake curl deno docker dotnet eslint gh git \
    gradle helm jest kubectl mvn mypy npm npx pip pnpm poetry psql pytest python rake rm rsync ruff rustup \
    ssh sudo systemctl terraform tsc uv vitest yarn";

const GLUE: &str = "a about absolutely actually all also am an and another any anyone anything are as at \
    basically be because been being both but by can case certainly circumstance circumstances completely could \
    critical crucial definitely did directly do does doing each either entirely essential essentially even ever \
    every everyone everything extremely for from had has have having he her here him his how however i if \
    important in indeed into is it its itself just kindly let may me might mind my need needs note noted noting \
    obviously of on one or order our ours ourselves out own please quite rather really reason remember she \
    simply so some someone something such sure than that the their them themselves then there therefore these \
    they thing things this those though thus to too truly under up us very was way we were what whatever \
    whatsoever when whenever where whether which while who whom whose why will with worth would yet you your \
    yourself make and/or e.g i.e etc vs ok okay";

const COMMON: &str = "able above according across after afternoon afterward afterwards again against ago ahead \
    almost along alongside already although altogether amid among anyhow anyway apart approach around aside away \
    back background bad based became before began beginning behind below besides best better between beyond big \
    bit broadly brought bugs built busy came changes chat clearly code coffee collaboration comments \
    communication compared confidence considering context conversation conversations couple coverage credit \
    daily day days debate design despite details different discussion discussions done down during earlier early \
    easy effort else elsewhere end energy engineers enough eventually everybody example experience fairly far \
    feedback feel feeling feels felt few finally fine first folks following fortunately forward found frankly \
    further furthermore gave generally get gets getting given go going gone good got great half halfway happily \
    happy hard help hence hindsight honestly hope hopefully hours idea ideas initially interestingly issues \
    journey kept kind knew know kudos large last lastly late lately later learned least left less life like \
    likewise little long look looked looking lot lots luckily lunch made mainly making many maybe meanwhile \
    meeting meetings members midway momentum mood morale more moreover morning most mostly much naturally nearly \
    nevertheless new next nice nonetheless notably notes now off often old once ones onward other others \
    otherwise over overall pairing part partway people per perhaps personally planning plans plenty plus point \
    pretty previously probably problem problems process productive progress project put questions quick quickly \
    reading ready really recently regardless results reviewers reviews right roughly sadly said same saw second \
    see seemed seeing several shortly similarly since slowly small smoothly somebody somehow sometimes somewhere \
    soon speaking spent spirits sprint stakeholders standups started still story suddenly surely taking talked \
    team teams testing tests thank thankfully thanks think third thought thoughts through throughout time times \
    today together told tomorrow took toward towards track tried turned ultimately unfortunately unlike until \
    upon used users using usually various velocity via want wanted week weeks welcome well went whereas whole \
    within work worked working works writing yes yesterday";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_share_a_stem() {
        for forms in [["skip", "skipped", "skips"], ["use", "using", "used"], ["retry", "retries", "retried"]]
        {
            assert_eq!(forms.map(stem), [stem(forms[0]); 3]);
        }
        assert_ne!(stem("main"), stem("master"));
    }

    #[test]
    fn contractions_negate_with_either_apostrophe() {
        assert!(["don't", "won’t", "cannot"].iter().all(|word| Class::of(word).has_any(Class::NOT)));
    }
}
