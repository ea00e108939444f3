//! What the resources of a package need from other files: foreign keys, hashes, and the header of
//! a table's first part.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::keys::{self, ForeignKey};
use super::resource::{PendingResource, ResourceRules};
use super::table::{Schema, standard_policy};
use crate::engine::CheckRules;
use crate::plan::{HeaderSlot, Lookup, RowPolicy, Selector, Wanted};
use crate::rules::descriptor::UNSUPPORTED;

/// One file of a resource.
pub(super) struct ResourceFile {
    /// Below the package's folder.
    pub path: PathBuf,
    /// The same or, if the resource is only a sheet or a member of the file, the path of that.
    pub table: PathBuf,
    /// The schema, or why the table cannot be checked.
    pub schema: Result<Schema, String>,
}

/// `name` is that of the descriptor.
pub(super) fn join(
    folder: &Path,
    name: &str,
    mut resources: Vec<PendingResource>,
) -> Vec<ResourceFile> {
    let links = add_foreign_keys(&mut resources, name);
    let (mut joined, mut lookups) = (Vec::new(), Vec::new());
    for (resource, Links { wanted, targets, fault }) in resources.into_iter().zip(links) {
        let files: Vec<PathBuf> = resource.paths.iter().map(|path| folder.join(path)).collect();
        let tables = resource.outcome.as_ref().map_or(&files[..], |rules| &rules.tables).to_vec();
        let schema = resource.outcome.map(|rules| to_schema(rules, name, &files));
        let mut lookup = Lookup { paths: tables, wanted, ..Lookup::default() };
        if let Ok(schema) = &schema {
            lookup.options = schema.options.clone();
            lookup.checks = schema.checks.iter().map(|rules| Arc::clone(&rules.check)).collect();
        }
        lookups.push((Arc::new(lookup), purpose(&resource.name)));
        joined.push((resource.paths, fault.map_or(schema, Err), targets));
    }
    let mut files = Vec::new();
    for ((paths, mut schema, targets), (own, _)) in joined.into_iter().zip(&lookups) {
        if let Ok(schema) = &mut schema {
            schema.lookups.extend(targets.into_iter().map(|to| lookups[to].clone()));
        }
        let later = schema.clone().map(|schema| for_later_parts(schema, own.paths[0].clone()));
        let schemas = std::iter::once(schema).chain(std::iter::repeat(later));
        for ((path, table), schema) in paths.into_iter().zip(&own.paths).zip(schemas) {
            let table = table.strip_prefix(folder).unwrap_or(table).into();
            files.push(ResourceFile { path, table, schema });
        }
    }
    files
}

/// The foreign keys to and from one resource.
#[derive(Default)]
struct Links {
    wanted: Vec<Wanted>,
    /// The resources that it refers to.
    targets: Vec<usize>,
    fault: Option<String>,
}

/// Adds each foreign key's rule. A lookup needs none of its table's own references, so a cycle is
/// no trouble.
fn add_foreign_keys(resources: &mut [PendingResource], descriptor: &str) -> Vec<Links> {
    let mut links: Vec<Links> = resources.iter().map(|_| Links::default()).collect();
    // In reverse, so that the first of a repeated name stays.
    let names = resources.iter().map(|resource| resource.name.clone());
    let by_name: HashMap<String, usize> = names.zip(0..resources.len()).rev().collect();
    for from in 0..resources.len() {
        let Ok(rules) = &mut resources[from].outcome else { continue };
        for key in std::mem::take(&mut rules.foreign_keys) {
            let name = key.resource.clone().unwrap_or_else(|| resources[from].name.clone());
            let to = if key.resource.is_some() { by_name.get(&name).copied() } else { Some(from) };
            let target = match to.map(|to| (to, &resources[to].outcome)) {
                Some((to, Ok(rules))) => target_columns(rules, &key).map(|columns| (to, columns)),
                Some((_, Err(why))) => {
                    links[from].fault =
                        Some(format!("{} cannot be checked: {why}", purpose(&name)));
                    continue;
                }
                None => Err("the package has no table of that name that is read".into()),
            };
            let Ok(ResourceRules { check: Some(check), notes, .. }) = &mut resources[from].outcome
            else {
                continue;
            };
            match target {
                Ok((to, columns)) => {
                    links[to].wanted.push(Wanted::Keys(columns, key.add_to(check)));
                    links[from].targets.push(to);
                }
                Err(why) => notes.push((
                    &UNSUPPORTED,
                    format!("{descriptor}: the foreign key to the resource {name:?} leads nowhere: {why}"),
                )),
            }
        }
    }
    links
}

fn purpose(resource: &str) -> String {
    format!("its foreign key to the resource {resource:?}")
}

/// The columns that `key` refers to, in the resource that has these `rules`.
fn target_columns(rules: &ResourceRules, key: &ForeignKey) -> Result<Vec<Selector>, String> {
    let column = |name: &String| match &rules.check {
        Some(check) => keys::position(check, name)
            .map(|field| check.columns[field].selector.clone())
            .ok_or_else(|| format!("it has no field {name:?}")),
        None => Ok(Selector::Name(name.clone())),
    };
    key.to.iter().map(column).collect()
}

fn to_schema(rules: ResourceRules, name: &str, paths: &[PathBuf]) -> Schema {
    let ResourceRules { check, options, notes, checksum, .. } = rules;
    // A resource with neither a schema nor a dialect is read as any other file.
    let policy = if options.guesses_layout() {
        RowPolicy::default()
    } else {
        standard_policy(check.is_some())
    };
    let checks = Vec::from_iter(check.map(Arc::new));
    let mut schema =
        Schema { name: name.into(), checks, options, policy, notes, ..Schema::default() };
    if let Some((algorithm, rule)) = checksum {
        let wanted = vec![Wanted::Digest(algorithm, Arc::clone(&rule.found))];
        let lookup = Lookup { paths: paths.into(), wanted, ..Lookup::default() };
        schema.lookups.push((Arc::new(lookup), "its size and hash".into()));
        let mut check = CheckRules::default();
        check.add(rule);
        schema.checks.push(Arc::new(check));
    }
    schema
}

/// A later part may repeat the header of the `first`, or go without.
fn for_later_parts(mut schema: Schema, first: PathBuf) -> Schema {
    let names = HeaderSlot::default();
    let lookup = Lookup {
        paths: vec![first],
        options: schema.options.clone(),
        wanted: vec![Wanted::Header(Arc::clone(&names))],
        ..Lookup::default()
    };
    schema
        .lookups
        .push((Arc::new(lookup), "it needs the header of the resource's first part, which".into()));
    Schema { inherited_names: Some(names), ..schema }
}
