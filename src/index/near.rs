//! Chooses the files whose caches may keep a broadcast, by their digests alone.
//!
//! A broadcast travels up to the files that name its class, in the work that a helper returns, and from there down into
//! whatever they call. A cache in any other file cannot hold one, so a run without `--caches` never opens that file.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::digest::{Key, Relation};
use super::{FileId, Files};

/// By file: it is no test, and a broadcast may reach it.
pub fn near_a_broadcast(files: &dyn Files) -> Vec<bool> {
    let digests = files.digests();
    let is_code: Vec<_> = (0..digests.len()).map(|file| !files.is_test(FileId::new(file))).collect();
    let handle = Key::of("Broadcast");
    let has_one =
        |file: usize| is_code[file] && (digests[file].calls_broadcast || digests[file].may_name(handle));
    let mut is_near: Vec<_> = (0..digests.len()).map(has_one).collect();
    if !is_near.contains(&true) {
        return is_near;
    }
    // Files and the names that they define are the nodes of one graph, so that a common name adds few edges.
    let (mut names, mut edges) = (FxHashMap::default(), Vec::new());
    for (file, digest) in digests.iter().enumerate().filter(|&(file, _)| is_code[file]) {
        for &(relation, name) in &digest.relations {
            if matches!(relation, Relation::DefinesTemplate | Relation::DefinesInPackage) {
                let node = digests.len() + names.len();
                edges.push((*names.entry(name).or_insert(node), file));
            }
        }
    }
    let uses =
        digests.par_iter().enumerate().filter(|&(file, _)| is_code[file]).flat_map_iter(|(file, digest)| {
            digest.words().iter().filter_map(|word| names.get(word)).map(move |&name| (file, name))
        });
    edges.par_extend(uses);
    is_near.resize(digests.len() + names.len(), false);
    spread(&mut is_near, edges.iter().map(|&(user, used)| (used, user)));
    spread(&mut is_near, edges.into_iter());
    is_near.truncate(digests.len());
    is_near
}

/// Marks each node that a marked one leads to, along `edges`.
fn spread(is_marked: &mut [bool], edges: impl Iterator<Item = (usize, usize)>) {
    let mut next = vec![Vec::new(); is_marked.len()];
    edges.for_each(|(from, to)| next[from].push(to));
    let mut todo: Vec<_> = (0..is_marked.len()).filter(|&node| is_marked[node]).collect();
    while let Some(node) = todo.pop() {
        todo.extend(next[node].iter().filter(|&&to| !std::mem::replace(&mut is_marked[to], true)));
    }
}
