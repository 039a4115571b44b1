//! `racecheck spec new`

use std::path::PathBuf;

use super::verify::{reading, say};
use super::write_new;
use crate::core::error::{Error, Result};
use crate::engine::runner::Trial;
use crate::engine::source::Sought;
use crate::engine::submission::Submission;
use crate::kinds::Spec;
use crate::kinds::reference::draft;

#[derive(clap::Args)]
pub struct NewSpecArguments {
    /// The folder for spec.toml and a copy of the solution; the assignment is named after it
    dir: PathBuf,
    /// Your solution: a .java file, a folder or a zip
    #[arg(long, value_name = "SOLUTION")]
    from: PathBuf,
    /// The arguments of one trial, with spaces between them; repeat it for more trials [default: guessed]
    #[arg(long, value_name = "ARGUMENTS", allow_hyphen_values = true)]
    arguments: Vec<String>,
    /// The lines to type in one trial, with commas between them; repeat it for more trials [default: guessed]
    #[arg(long, value_name = "LINES", allow_hyphen_values = true)]
    typed: Vec<String>,
}

pub fn run(arguments: &NewSpecArguments) -> Result<()> {
    let NewSpecArguments { dir, from, .. } = arguments;
    let path = dir.join("spec.toml");
    if path.exists() {
        return Err(Error::Input(format!("{} is there already; name another folder", path.display())));
    }
    let source = Submission::open(from, &Sought::default())?;
    let folder = std::path::absolute(dir)?;
    let name = folder.file_name().map_or("assignment".into(), |name| name.to_string_lossy());
    let several = source.files.len() > 1;
    let solution = if several { "solution" } else { &source.files[0].name };
    let text = draft(&name, solution, &source, arguments.trials())?;
    for file in &source.files {
        let copy = dir.join(if several { solution } else { "" }).join(&file.name);
        if copy.canonicalize().ok() != from.canonicalize().ok() {
            write_new(&copy, &file.text)?;
        }
    }
    write_new(&path, &text)?;
    let path = path.to_string_lossy();
    Spec::load(&path)?.reference.iter().try_for_each(|reference| say(reading(reference).trim_start()))?;
    say(&format!("\nWrote {path}. Look over its facts and its rubric, and then run: racecheck spec verify {path}"))
}

impl NewSpecArguments {
    /// Each set of arguments with each set of lines.
    fn trials(&self) -> Vec<Trial> {
        let or_none = |lists: Vec<Vec<String>>| if lists.is_empty() { vec![Vec::new()] } else { lists };
        let arguments = self.arguments.iter().map(|all| all.split_whitespace().map(String::from).collect());
        let typed =
            or_none(self.typed.iter().map(|all| all.split(',').map(|line| line.trim().to_owned()).collect()).collect());
        let with = |arguments: Vec<String>| {
            typed.iter().map(move |typed| Trial { arguments: arguments.clone(), typed: typed.clone() })
        };
        or_none(arguments.collect()).into_iter().flat_map(with).filter(|trial| *trial != Trial::default()).collect()
    }
}
