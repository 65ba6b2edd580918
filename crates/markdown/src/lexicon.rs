//! The English words that mark a rule, a negation or a decision, and those that carry no fact.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The lists that a word is on, as a set of bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Class(u16);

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
    /// A number in words.
    pub const NUMBER: Self = Self(1 << 10);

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
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// `word` without its ending, so that "skips", "skipped" and "skipping" compare equal.
pub(crate) fn stem(word: &str) -> &str {
    let strip =
        |ending| word.strip_suffix(ending).filter(|rest: &&str| rest.len() >= 2 && !word.ends_with("ss"));
    let base = ["ment", "ments", "ing", "ed", "s"].into_iter().find_map(strip).unwrap_or(word);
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
        (Class::NUMBER, SMALL_NUMBERS),
        (Class::NUMBER, OTHER_NUMBERS),
    ] {
        for word in words.split_ascii_whitespace() {
            let entry = classes.entry(word).or_default();
            *entry = entry.or(class);
        }
    }
    classes
});

/// From 2 up, since "one" is seldom a number.
pub(crate) const SMALL_NUMBERS: &str = "two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen twenty";

const OTHER_NUMBERS: &str = "zero twice thirty forty fifty sixty seventy eighty ninety hundred thousand million \
    billion";

const ORDERS: &str = "add apply ask be bump call check choose close commit confirm consult copy create \
    declare define delete deploy disable do document drop edit enable enforce escalate escape exclude \
    execute favor favour fix follow format give ignore include install keep leave let limit lint log make \
    mark mention merge migrate move name notify open pass pin prefix prevent pull push put quote read \
    rebase rebuild record refer refuse regenerate reject remember remove rename replace reply report \
    respond restart restore retry return review revoke rotate run sanitize save send set sign skip specify \
    squash start stay stick stop store switch tag take talk tell test treat try turn update upgrade use \
    validate verify wait watch wrap write";

const DECISIONS: &str = "adopted agreed approved blocked blocker caveat choose chose chosen concluded \
    decide decided decides decision decisions deferred deprecated dropped favor favour instead opted \
    picked postponed rejected replaced resolved reverted ruled selected settled standardised standardized \
    switched workaround";

const PROGRAMS: &str = "apt apt-get brew bun bundle cargo chmod cmake curl deno docker dotnet eslint gh \
    git gradle helm jest kubectl mvn mypy npm npx pip pnpm poetry psql pytest python rake rm rsync ruff \
    rustup ssh sudo systemctl terraform tsc uv vitest yarn";

const GLUE: &str = "a about absolutely actually all also am an and and/or another any anyone anything are \
    as at basically be because been being both but by can case certainly circumstance circumstances \
    completely could critical crucial currently definitely did directly do does doing e.g each either \
    entirely essential essentially etc even ever every everyone everything extremely for from generally \
    had happen happens has have having he her here him his how however i i.e if important in indeed into \
    is it its itself just kindly let make may me might mind my need needs note noted noting obviously of \
    ok okay on one or order our ours ourselves out own please quite rather really reason remember she \
    simply so some someone something such sure than that the their them themselves then there therefore \
    these they thing things this those though through thus to too truly under up us very via vs was way we \
    were what whatever whatsoever when whenever where whether which while who whom whose why will with \
    worth would yet you your yourself";

const COMMON: &str = "able above accept accepts according across added additional adds after afternoon \
    afterward afterwards again against ago ahead allow allows almost along alongside already although \
    altogether amid among anyhow anyway apart applies approach around aside attention available away back \
    background bad based became become before began beginning behind below benchmarks besides best better \
    between beyond big bit broadly brought bug bugs build built busy cache came change changes chat checks \
    clarify clear clearly clone code coffee collaboration comments communication compare compared compile \
    confidence consider considering context control conversation conversations convert converts correct \
    couple coverage creates credit current custom daily day days debate default defaults design despite \
    details detect determine different discussion discussions display done down due during earlier early \
    easy effort else elsewhere empty end energy engineers enough entries equivalent error errors events \
    eventually everybody example examples experience experimental external fairly far fast feedback feel \
    feeling feels felt few file files filter finally find fine first fixed fixes focus folks following \
    fortunately forward found frankly full further furthermore gave generally generate generates get gets \
    getting given go goals going gone good got great half halfway handle happily happy hard held help \
    hence hindsight honestly hope hopefully hours idea ideas import improve increase initial initially \
    interestingly internal issues journey kept keys kind knew know kudos large last lastly late lately \
    later learn learned least left less life like likewise list little load loads long look looked looking \
    lot lots luckily lunch made main mainly making many maximum maybe meanwhile meeting meetings members \
    met midway minimum minor momentum mood morale more moreover morning most mostly moved much multiple \
    named naturally nearly nevertheless new next nice nonetheless notably notes notice now number \
    off often old once ones onward optional other others otherwise outcome over overall owing package \
    pairing parse part partway path paths people per performance perhaps personally planning plans plenty \
    plus point pretty previously print prints prior probably problem problems process productive progress \
    project provide provides public put questions quick quickly ran read reading ready really recently \
    reduce refactor regardless regular removes replaces results returns reviewers reviews right roughly \
    sadly said same sat saw scope second see seeing seemed sets several shipped shortly similar similarly \
    simple since slowly small smoothly somebody somehow sometimes somewhere soon speaking specifies \
    specify spent spirits sprint stakeholders standups started steps still stores story success suddenly \
    support supports surely takes taking talked team teams temporary testing tests text thank thankfully \
    thanks think third thought thoughts through throughout throws time times today together told tomorrow \
    took toward towards track tried turned type types ultimately unfortunately unlike until updates upon \
    used useful users uses using usually utilize valid values various velocity via view want wanted \
    weather week weeks welcome well went whereas whole within work worked working works writing wrote yes \
    yesterday";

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
