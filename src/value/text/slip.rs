//! The slips of the hand that turn one text into another.

/// Two slips with fewer right characters between them make another word, as in `north` and `south`.
const MIN_GAP: usize = 2;

/// One wrong keystroke.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slip {
    Added(char),
    Lost(char),
    /// In the order that was meant.
    Swapped(char, char),
    Replaced {
        meant: char,
        written: char,
    },
}

impl Slip {
    /// The one slip that makes `written` of `meant`, and its place in `meant`.
    pub(crate) fn between(written: &[char], meant: &[char]) -> Option<(usize, Slip)> {
        let at = common_start(written, meant);
        Some((at, Slip::at_start(&written[at..], &meant[at..], usize::MAX)?))
    }

    /// The same for up to `limit` slips that lie apart.
    pub(crate) fn all_between(
        mut written: &[char],
        meant: &[char],
        limit: usize,
    ) -> Option<Vec<(usize, Slip)>> {
        if written.len().abs_diff(meant.len()) > limit {
            return None;
        }
        let (mut slips, mut at) = (Vec::new(), 0);
        while written != &meant[at..] {
            let same = common_start(written, &meant[at..]);
            (written, at) = (&written[same..], at + same);
            if slips.len() == limit {
                return None;
            }
            let slip = Slip::at_start(written, &meant[at..], usize::MAX)
                .or_else(|| Slip::at_start(written, &meant[at..], MIN_GAP))?;
            slips.push((at, slip));
            let (written_width, meant_width) = slip.widths();
            (written, at) = (&written[written_width..], at + meant_width);
        }
        Some(slips)
    }

    /// The slip at the start of the texts after which they agree for `gap` characters, or to their end.
    fn at_start(written: &[char], meant: &[char], gap: usize) -> Option<Slip> {
        let agree = |a: &[char], b: &[char]| a.iter().take(gap).eq(b.iter().take(gap));
        match (written, meant) {
            ([a, b, rest @ ..], [c, d, wanted @ ..]) if (a, b) == (d, c) && agree(rest, wanted) => {
                Some(Slip::Swapped(*c, *d))
            }
            ([written, rest @ ..], [meant, wanted @ ..]) if agree(rest, wanted) => {
                Some(Slip::Replaced { meant: *meant, written: *written })
            }
            ([added, rest @ ..], _) if agree(rest, meant) => Some(Slip::Added(*added)),
            (_, [lost, wanted @ ..]) if agree(written, wanted) => Some(Slip::Lost(*lost)),
            _ => None,
        }
    }

    /// How many characters it covers in what was written, and in what was meant.
    pub(crate) fn widths(self) -> (usize, usize) {
        match self {
            Slip::Added(_) => (1, 0),
            Slip::Lost(_) => (0, 1),
            Slip::Swapped(..) => (2, 2),
            Slip::Replaced { .. } => (1, 1),
        }
    }

    /// The characters that it concerns. If there is only one, it comes twice.
    pub(crate) fn characters(self) -> [char; 2] {
        match self {
            Slip::Added(only) | Slip::Lost(only) => [only, only],
            Slip::Swapped(a, b) | Slip::Replaced { meant: a, written: b } => [a, b],
        }
    }
}

fn common_start(a: &[char], b: &[char]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

#[test]
fn slips_are_found_where_they_lie_apart() {
    let slips = |written: &str, meant: &str| {
        Slip::all_between(&Vec::from_iter(written.chars()), &Vec::from_iter(meant.chars()), 2)
    };
    assert_eq!(slips("Zürich", "Zürich"), Some(vec![]));
    assert_eq!(slips("Zrüich", "Zürich"), Some(vec![(1, Slip::Swapped('ü', 'r'))]));
    assert_eq!(slips("", "a"), Some(vec![(0, Slip::Lost('a'))]));
    assert_eq!(
        slips("Brminghamm", "Birmingham"),
        Some(vec![(1, Slip::Lost('i')), (10, Slip::Added('m'))])
    );
    for (written, meant) in [("north", "south"), ("male", "female"), ("xbcxefxh", "abcdefgh")] {
        assert_eq!(slips(written, meant), None, "{written}");
    }
}
