//! Jobs whose cost could grow faster than they do. Each is timed at two sizes, ten times apart.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// A job's name, its larger size, its arguments, and what writes it into a folder.
pub type Job = (&'static str, usize, &'static [&'static str], fn(&Path, usize) -> io::Result<()>);

pub const JOBS: [Job; 15] = [
    ("`init` on tables with different headers", 3600, &["init", "--force"], tables),
    ("Checking them, with a check for each", 3600, &[], tables_with_rules),
    ("Named columns", 100_000, &[], named_columns),
    ("Renamed columns", 100_000, &[], renamed_columns),
    ("Checks on one file", 5000, &[], many_checks),
    ("Columns with a pattern such as `\\w{1,100}`", 1000, &[], word_patterns),
    ("Choices and rows of `one-of` with `tolerance`", 100_000, &[], near_choices),
    ("Levels of folders", 1500, &[], deep_folders),
    ("Named members of one zip", 5000, &["--files-from", "list"], named_members),
    ("Members of one compressed tar", 50_000, &[], tar_members),
    ("Baseline entries of members that are gone", 20_000, &[], gone_members),
    ("Sheets of one `.ods`", 3000, &[], ods_sheets),
    ("Checks with `references` to one file", 5000, &[], references_to_one_file),
    ("Checks with `references` to a glob of their own", 5000, &[], references_to_globs),
    ("Checks with `unique-across-files`", 5000, &[], keys_across_pairs),
];

fn each(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(between) + "\n"
}

fn write(folder: &Path, rules: String, data: String) -> io::Result<()> {
    fs::write(folder.join("gridcheck.toml"), rules)?;
    fs::write(folder.join("data.csv"), data)
}

/// About 100 KB each.
fn tables(folder: &Path, count: usize) -> io::Result<()> {
    let rows = each(3000, "\n", |row| {
        let (day, kind) = (1 + row % 28, ["oak", "elm", "ash"][row % 3]);
        format!(
            "{row},2024-03-{day:02},{kind},{}.{},{}",
            row * 7 % 900,
            row % 100,
            row * row % 99_991
        )
    });
    (0..count).try_for_each(|at| {
        fs::write(
            folder.join(format!("table-{at}.csv")),
            format!("id,day,kind,size,count_{at}\n{rows}"),
        )
    })
}

fn tables_with_rules(folder: &Path, count: usize) -> io::Result<()> {
    tables(folder, count)?;
    let check = |at| format!("[[check]]\nfiles = 'table-{at}.*'\ncolumn.count_{at}.min = 0");
    fs::write(folder.join("gridcheck.toml"), each(count, "\n", check))
}

fn wide_table(prefix: &str, count: usize) -> String {
    each(count, ",", |at| format!("{prefix}{at}"))
        + &each(count, ",", |at| at.to_string()).repeat(10)
}

fn rule_on_each_column(count: usize, rule: impl Fn(usize) -> String) -> String {
    "[[check]]\n".to_owned() + &each(count, "\n", |at| format!("column.c{at}.{}", rule(at)))
}

fn named_columns(folder: &Path, count: usize) -> io::Result<()> {
    write(folder, rule_on_each_column(count, |_| "min = 0".into()), wide_table("c", count))
}

fn renamed_columns(folder: &Path, count: usize) -> io::Result<()> {
    write(folder, rule_on_each_column(count, |_| "min = 0".into()), wide_table("d", count))
}

fn many_checks(folder: &Path, count: usize) -> io::Result<()> {
    write(
        folder,
        each(count, "\n", |at| format!("[[check]]\ncolumn.c{at}.min = 0")),
        wide_table("c", count),
    )
}

fn word_patterns(folder: &Path, count: usize) -> io::Result<()> {
    let rules = rule_on_each_column(count, |at| format!("pattern = '\\w{{1,{}}}'", 50 + at % 100));
    write(folder, rules, wide_table("c", count))
}

fn near_choices(folder: &Path, count: usize) -> io::Result<()> {
    let choices = each(count, ", ", |at| at.to_string());
    write(
        folder,
        format!("[[check]]\ntolerance = 0.1\ncells.one-of = [{choices}]"),
        each(count, "\n", |at| format!("{at}.05")),
    )
}

fn deep_folders(folder: &Path, depth: usize) -> io::Result<()> {
    let bottom = folder.join("d/".repeat(depth));
    fs::create_dir_all(&bottom)?;
    fs::write(folder.join("gridcheck.toml"), "[[check]]\nfiles = '*.csv'\ncells.min = 0")?;
    fs::write(bottom.join("data.csv"), "1,2\n")
}

fn zip(path: &Path, members: impl Iterator<Item = (String, String)>) -> io::Result<()> {
    let mut zip = zip::ZipWriter::new(fs::File::create(path)?);
    for (name, text) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default())?;
        zip.write_all(text.as_bytes())?;
    }
    Ok(zip.finish().map(drop)?)
}

fn zip_of_grids(folder: &Path, count: usize) -> io::Result<()> {
    zip(&folder.join("data.zip"), (0..count).map(|at| (format!("{at}.csv"), "1,2\n".into())))
}

/// Each is named in a list of paths, in `expect-files`, and by a check of its own.
fn named_members(folder: &Path, count: usize) -> io::Result<()> {
    zip_of_grids(folder, count)?;
    let names = each(count, ", ", |at| format!("'data.zip#{at}.csv'"));
    let checks = each(count, "\n", |at| format!("[[check]]\nfiles = 'data.zip#{at}.csv'"));
    fs::write(
        folder.join("gridcheck.toml"),
        format!("{checks}[[check]]\nexpect-files = [{names}]"),
    )?;
    fs::write(
        folder.join("list"),
        each(count, "\n", |at| format!("data.zip#{at}.csv")) + "data.zip",
    )
}

fn tar_members(folder: &Path, count: usize) -> io::Result<()> {
    let file = fs::File::create(folder.join("data.tar.gz"))?;
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(file, Default::default()));
    for at in 0..count {
        let mut header = tar::Header::new_gnu();
        header.set_size(4);
        tar.append_data(&mut header, format!("{at}.csv"), &b"1,2\n"[..])?;
    }
    tar.into_inner()?.finish().map(drop)
}

fn gone_members(folder: &Path, count: usize) -> io::Result<()> {
    zip_of_grids(folder, count)?;
    let entries = each(count, "\n", |at| format!("data.zip#gone{at}.csv\trange\tn\t{at:016x}\t1"));
    fs::write(folder.join("known"), format!("# gridcheck baseline, version 2\n{entries}"))?;
    fs::write(folder.join("gridcheck.toml"), "baseline = 'known'\n[[check]]\ncells.min = 0")
}

fn ods_sheets(folder: &Path, count: usize) -> io::Result<()> {
    let cell = |n| format!(r#"<table:table-cell office:value-type="float" office:value="{n}"/>"#);
    let sheets = each(count, "", |at| {
        let row = format!("<table:table-row>{}{}</table:table-row>", cell(at), cell(at + 1));
        format!(r#"<table:table table:name="s{at}">{}</table:table>"#, row.repeat(20))
    });
    let body =
        format!("<office:body><office:spreadsheet>{sheets}</office:spreadsheet></office:body>");
    let content = format!("<office:document-content>{body}</office:document-content>");
    zip(&folder.join("data.ods"), [("content.xml".into(), content)].into_iter())
}

/// Two small tables for each check.
fn pairs(folder: &Path, count: usize, check: impl Fn(usize) -> String) -> io::Result<()> {
    for at in 0..count {
        fs::write(folder.join(format!("t{at}a.csv")), format!("id,n\na{at},1\n"))?;
        fs::write(folder.join(format!("t{at}b.csv")), format!("id,n\nb{at},1\n"))?;
    }
    let checks = each(count, "\n", |at| format!("[[check]]\n{}", check(at)));
    fs::write(folder.join("gridcheck.toml"), checks)
}

fn references_to_one_file(folder: &Path, count: usize) -> io::Result<()> {
    let ids = each(5 * count, "\n", |at| format!("a{at}\nb{at}"));
    fs::write(folder.join("ids.csv"), format!("id\n{ids}"))?;
    let rule = "column.id.references = { file = 'ids.csv', column = 'id' }";
    pairs(folder, count, |at| format!("files = 't{at}[ab].csv'\n{rule}"))
}

fn references_to_globs(folder: &Path, count: usize) -> io::Result<()> {
    pairs(folder, count, |at| {
        let rule = format!("column.n.references = {{ files = 't{at}b*.csv', column = 'n' }}");
        format!("files = 't{at}a.csv'\n{rule}")
    })
}

fn keys_across_pairs(folder: &Path, count: usize) -> io::Result<()> {
    pairs(folder, count, |at| format!("files = 't{at}[ab].csv'\nunique-across-files = [['id']]"))
}
