//! A glob for column names. Unlike one for paths, it matches characters and knows no folders.

use regex_automata::meta::Regex;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone)]
pub(crate) struct NameGlob {
    pub text: String,
    regex: Regex,
}

impl NameGlob {
    /// `None` if a bracket is not closed, a range runs backwards, or the glob is absurdly large.
    pub(crate) fn new(text: &str) -> Option<NameGlob> {
        let regex = Regex::new(&format!("(?is)^{}$", translate(text.trim())?)).ok()?;
        Some(NameGlob { text: text.into(), regex })
    }

    /// Letter case and outer spaces do not count.
    pub(super) fn matches(&self, name: &str) -> bool {
        self.regex.is_match(&name.trim().nfc().collect::<String>())
    }

    /// Of two globs, the one that spells out more of a name is the narrower.
    pub(super) fn narrowness(&self) -> usize {
        self.text.chars().filter(|&c| c != '*').count()
    }
}

/// The regular expression for a glob. Brackets that do not pair up make it invalid.
fn translate(glob: &str) -> Option<String> {
    let literal = |c: char| regex_syntax::escape(c.encode_utf8(&mut [0; 4]));
    let (mut regex, mut chars) = (String::new(), glob.nfc().peekable());
    let (mut open_braces, mut is_in_class) = (0, false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => regex += &literal(chars.next()?),
            '-' | ']' if is_in_class => {
                is_in_class = c == '-';
                regex.push(c);
            }
            _ if is_in_class => regex += &literal(c),
            '[' => {
                is_in_class = true;
                regex +=
                    if chars.next_if(|&c| c == '!' || c == '^').is_some() { "[^" } else { "[" };
            }
            '*' => regex += ".*",
            '?' => regex += ".",
            '{' => {
                open_braces += 1;
                regex += "(?:";
            }
            ',' if open_braces > 0 => regex += "|",
            '}' => {
                open_braces -= 1;
                regex += ")";
            }
            _ => regex += &literal(c),
        }
    }
    Some(regex)
}

#[test]
fn it_matches_characters_and_takes_the_rest_literally() {
    let table = [
        ("temp_*", " Temp_a/b\nc", "xtemp_"),
        ("t?", "te\u{301}", "tab"),
        ("q[0-9]", "q7", "qx"),
        ("q[!0-9]", "qx", "q7"),
        ("{min,max}_*", "max_a", "min"),
        ("a,b|c.(*)", "a,b|c.(x)", "a,b|cx(x)"),
        (r"* \[C\]", "in [C]", "in C"),
    ];
    for (glob, matching, other) in table {
        let glob = NameGlob::new(glob).unwrap();
        assert!(glob.matches(matching) && !glob.matches(other), "{}", glob.text);
    }
    for invalid in ["[a", "{a", "a}", "}{", "[z-a]", "a\\"] {
        assert!(NameGlob::new(invalid).is_none(), "{invalid}");
    }
}
