//! `racecheck spec kit`

use std::path::Path;
use std::time::Duration;

use super::verify::say;
use super::write_new;
use crate::cli::game::race_of;
use crate::core::error::{Error, Result};
use crate::games::port::api::JavaRandom;
use crate::kinds::{Spec, kit};

pub fn run(name_or_path: &str, out: &Path) -> Result<()> {
    let spec = crate::cli::load_spec(name_or_path)?;
    let sample = match (&spec.reference, &spec.board) {
        (Some(reference), _) => reference.sample().1.to_owned(),
        (_, Some(board)) => board.sample.clone(),
        _ => {
            let (race, mut samples) = (race_of(&spec.race_spec()?), vec![Vec::new(); 9]);
            (0..).zip(&mut samples).try_for_each(|(seed, out)| race.run(JavaRandom::new(seed), Duration::ZERO, out))?;
            String::from_utf8_lossy(&samples.into_iter().min_by_key(Vec::len).unwrap_or_default()).into_owned()
        }
    };
    let built_in = Spec::built_in_names().find(|name| name.eq_ignore_ascii_case(name_or_path));
    let spec_argument = built_in.unwrap_or("assignment.toml");
    let (class, starter) = kit::starter(&spec);
    let mut files = vec![
        ("handout.md".to_owned(), kit::handout(&spec, &sample, &class, spec_argument)),
        (format!("starter/{class}.java"), starter),
        ("sample.txt".to_owned(), sample),
    ];
    if built_in.is_none() {
        files.push((spec_argument.to_owned(), Spec::standalone_text(name_or_path)?));
    }
    let mut files = Vec::from_iter(files.into_iter().map(|(name, text)| (name, text.into_bytes())));
    files.extend(spec.provided_files.files.iter().map(|(name, bytes)| (format!("starter/{name}"), bytes.clone())));
    let differs = |(name, bytes): &&(String, Vec<u8>)| std::fs::read(out.join(name)).is_ok_and(|old| old != *bytes);
    if let Some((name, _)) = files.iter().find(differs) {
        return Err(Error::Input(format!("{} is there already; name another folder", out.join(name).display())));
    }
    files.iter().try_for_each(|(name, text)| write_new(&out.join(name), text))?;
    let names: Vec<&str> = files.iter().map(|(name, _)| name.as_str()).collect();
    say(&format!("Wrote {} in {}. None of them holds a solution.", names.join(", "), out.display()))
}
