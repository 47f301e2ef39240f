// Is only built, for its symbols: generics, traits, closures and function pointers.
use std::collections::{BTreeMap, HashMap};
use std::fmt;

struct Tally<T>(Vec<(T, usize)>);

impl<T: fmt::Debug> fmt::Display for Tally<T> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(word, count)| writeln!(out, "{:?} {}", word, count))
    }
}

fn tally<T: Ord + std::hash::Hash>(key: fn(String) -> T) -> Tally<T> {
    let mut counts = HashMap::new();
    for word in std::env::args() {
        *counts.entry(key(word)).or_insert(0) += 1;
    }
    let mut rows: Vec<_> = counts.into_iter().collect::<BTreeMap<_, _>>().into_iter().collect();
    rows.sort_by_key(|row| row.1);
    Tally(rows)
}

fn main() {
    let jobs: [Box<dyn Fn() -> String + Send>; 2] = [
        Box::new(|| tally(|word| word).to_string()),
        Box::new(|| tally(|word| [word.len(); 2]).to_string()),
    ];
    for job in jobs {
        print!("{}", std::thread::spawn(job).join().unwrap());
    }
}
