//! `case`, `like`, `substr` and `||` in expressions, and columns of durations.

use gridcheck::Rules;

use crate::sandbox::Sandbox;

/// Each finding as `LINE RULE: MESSAGE`.
fn findings(keys: &str, table: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("gridcheck.toml", format!("[[check]]\n{keys}\n"));
    sandbox.write("a.csv", table);
    let run = sandbox.jsonl(&[]);
    assert!(run.code < 2, "{run:?}");
    let results = run.results();
    let listed = results[0]["findings"].as_array().unwrap().iter();
    listed
        .map(|it| {
            let [rule, message] = ["rule", "message"].map(|key| it[key].as_str().unwrap());
            format!("{} {rule}: {message}", it["line"])
        })
        .collect()
}

fn lines(keys: &str, table: &str) -> Vec<usize> {
    findings(keys, table).iter().map(|it| it.split(' ').next().unwrap().parse().unwrap()).collect()
}

fn assertion(expression: &str) -> String {
    format!("assert = \"{expression}\"")
}

#[test]
fn each_expression_has_its_value() {
    let table = "id,word,none,case,end,like\n007,Zoë_5%,,1,2,x\n";
    let truths = [
        "id || '-' || like = '007-x'",
        "(id || none) is null",
        "word like 'Zo__5_' and word not like 'zo%' and word not like 'Zo'",
        "word like '%ë!_5!%' escape '!' and id not like '0!_7' escape '!'",
        "(none like '%') is null and (word not like none) is null",
        "substr(word, 3, 2) = 'ë_' and substr(word, 5) = '5%' and substr(word, 9) = ''",
        "substr(id, 0, 2) = '0' and substr(id, -2) = '07' and substr(id, end, 1e30) = '07'",
        "substr(none, 1) is null and substr(id, none) is null and substr(id, 1, none) is null",
        "case when none > 0 then 1 when id = 7 then 2 when 1 / 0 = 1 then 3 end = 2",
        "CASE lower(like) WHEN 'y' THEN 1 / 0 WHEN 'x' THEN end ELSE 0 END + 1 = 3",
        "case none when 1 then 'a' else 'b' end = 'b'",
        "case when id = 1 then 1 end is null and case id when 7 then null else 1 end is null",
        "case < end and case in (1) and case like '1'",
    ];
    for truth in truths {
        let found = findings(&assertion(&format!("not ({truth})")), table);
        assert!(found.len() == 1 && found[0].contains(" is false"), "{truth}: {found:?}");
    }
}

#[test]
fn like_agrees_with_trying_every_way() {
    fn is_like(text: &[char], pattern: &[char]) -> bool {
        match pattern {
            [] => text.is_empty(),
            ['%', rest @ ..] => (0..=text.len()).any(|at| is_like(&text[at..], rest)),
            [first, rest @ ..] => {
                text.first().is_some_and(|it| it == first || *first == '_')
                    && is_like(&text[1..], rest)
            }
        }
    }
    fn words(letters: &[char], longest: u32) -> Vec<Vec<char>> {
        let base = letters.len();
        let word = |len, n: usize| (0..len).map(|at| letters[n / base.pow(at) % base]).collect();
        (1..=longest).flat_map(|len| (0..base.pow(len)).map(move |n| word(len, n))).collect()
    }
    let mut table = String::from("text,pattern,wanted\n");
    for text in words(&['a', 'é'], 4) {
        for pattern in words(&['a', 'é', '_', '%'], 5) {
            let wanted = is_like(&text, &pattern);
            table +=
                &format!("{},{},{wanted}\n", String::from_iter(&text), String::from_iter(pattern));
        }
    }
    assert_eq!(findings(&assertion("(text like pattern) = wanted"), &table), [""; 0]);
}

#[test]
fn a_finding_says_what_is_wrong() {
    let cases = [
        ("case when n < 0 then length(a) = 8 else true end", "length(a) is length("),
        ("substr(a, 1, n) = 'x'", "which is not a length of 0 or more"),
        ("substr(a, n / 2) = 'x'", "which is not a whole number"),
        ("substr(a, a) = 'x'", "which is not a number"),
        ("a like a escape '!'", "has a pattern that ends in its escape character"),
        ("case a when 1 then true end", "does not work on text and a number,"),
    ];
    for (expression, words) in cases {
        let found = findings(&assertion(expression), "a,n\nhi!,-1\n");
        assert!(found.len() == 1 && found[0].contains(words), "{expression}: {found:?}");
    }
}

#[test]
fn mistakes_are_shown_at_their_place() {
    let mistakes = [
        ("'name' like 'A%'", "'name'"),
        ("a like 5", "5"),
        ("a like 'x!' escape '!'", "'x!'"),
        ("a like 'x' escape '!!'", "'!!'"),
        ("a > 0 || b > 0", "0"),
        ("substr(a) = 'x'", "substr"),
        ("substr(a, 'b') = 'x'", "'b'"),
        ("case when 1 then true end", "1"),
        ("a = case when b then 1 else 'x' end", "'x'"),
    ];
    for (expression, culprit) in mistakes {
        let text = format!("[[check]]\n{}\n", assertion(expression));
        let span = Rules::from_toml(&text).unwrap_err().span().unwrap();
        assert_eq!(&text[span], culprit);
    }
}

#[test]
fn a_duration_has_hours_minutes_and_seconds() {
    let table =
        "id,at\n1,9:05:00\n2,125:15:00.5\n3,-0:00:01\n4,9:05\n5,1:60:00\n6,1:5:00\n7,1:00:00Z\n";
    assert_eq!(lines("column.at.type = 'duration'", table), [5, 6, 7, 8]);
}

#[test]
fn durations_compare_by_value() {
    let table = "id,at\n1,9:05:00\n2,09:05:00\n3,10:05:00\n4,25:15:00\n";
    let cases: [(&str, &[usize]); 6] = [
        ("below = 'increasing'", &[3]),
        ("unique = true", &[3]),
        ("min = '10:00:00', max = '25:00:00'", &[2, 3, 5]),
        ("below = { step = '1h' }", &[3, 5]),
        ("below = { max-change = '1h' }", &[5]),
        ("one-of = ['9:05:00', '25:15:00']", &[4]),
    ];
    for (keys, wanted) in cases {
        let keys = format!("column.at = {{ type = 'duration', {keys} }}");
        assert_eq!(lines(&keys, table), wanted, "{keys}");
    }
    let apart = "column.at.type = 'duration'\n[[check]]\ncolumn.at.max = '25:00:00'";
    assert_eq!(lines(apart, table), [5]);
    assert!(Rules::from_toml("[[check]]\ncolumn.at = { type = 'duration', max = 'now' }").is_err());
}

#[test]
fn a_duration_is_an_interval_in_an_expression() {
    let table = "a,b\n23:59:00,24:01:00\n9:00:00,25:15:00\n-0:00:00.5,0:00:01\n";
    let cases: [(&str, &[usize]); 4] = [
        ("b - a <= interval '5m'", &[3]),
        ("b - a <> '0:00:01.5'", &[4]),
        ("b < interval '25h'", &[3]),
        ("a >= '9:00:00'", &[4]),
    ];
    for (expression, wanted) in cases {
        let types = "column.a.type = 'duration'\ncolumn.b.type = 'duration'";
        assert_eq!(lines(&format!("{types}\n{}", assertion(expression)), table), wanted);
    }
}
