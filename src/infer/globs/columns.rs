//! One `column-glob` for several columns.

/// A shorter start of a name is likely to fit a later column by chance.
const MIN_PREFIX: usize = 3;
/// Nobody would read a list of more names, so any prefix is better.
const MANY: usize = 10;

/// Matches those of `names` that are at `places`, and no others.
pub(crate) fn of_columns(names: &[String], places: impl Iterator<Item = usize>) -> String {
    let chosen = Vec::from_iter(places.map(|at| names[at].as_str()));
    let [first, _, ..] = chosen[..] else { return escaped(chosen[0]) };
    let is_shared = |&end: &usize| chosen.iter().all(|name| name.starts_with(&first[..end]));
    let ends = first.char_indices().map(|(at, c)| at + c.len_utf8());
    let prefix = &first[..ends.take_while(is_shared).last().unwrap_or(0)];
    let starts_so = |name: &&String| name.to_lowercase().starts_with(&prefix.to_lowercase());
    let are_all_named = names.iter().all(|name| !name.starts_with('#'));
    if prefix.len() >= if chosen.len() > MANY { 1 } else { MIN_PREFIX }
        && are_all_named
        && names.iter().filter(starts_so).count() == chosen.len()
    {
        return format!("{}*", escaped(prefix));
    }
    format!("{{{}}}", Vec::from_iter(chosen.into_iter().map(escaped)).join(","))
}

fn escaped(name: &str) -> String {
    let escape = |c| "\\*?[]{},".contains(c).then_some('\\').into_iter().chain([c]);
    name.chars().flat_map(escape).collect()
}

#[test]
fn a_prefix_stands_for_columns_only_if_no_other_has_it() {
    let names = ["id", "dose_1", "dose_2", "Dose total", "kg [a,b]"].map(String::from);
    assert_eq!(of_columns(&names, 1..3), "dose_*");
    assert_eq!(of_columns(&names, 2..5), r"{dose_2,Dose total,kg \[a\,b\]}");
    assert_eq!(of_columns(&names, 0..1), "id");
}
