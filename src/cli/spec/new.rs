//! `racecheck spec new`

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::verify::{reading, say};
use super::write_new;
use crate::cli::waiting;
use crate::core::SourceFile;
use crate::core::error::{Error, Result};
use crate::core::report::Report;
use crate::engine::runner::Trial;
use crate::engine::source::{ClassFacts, Facts, FileFacts, Sought};
use crate::engine::submission::{Provided, Submission};
use crate::kinds::reference::{Draft, DraftOptions, draft, parse_answers};
use crate::kinds::{Grader, RequiredMembers, Signature};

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
    /// What may be typed at any prompt of a game, such as 1..100,y,n [default: guessed]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true, value_parser = answers)]
    answers: Option<String>,
    /// A class of yours whose main uses the student's class and prints its results
    #[arg(long, value_name = "FILE.java")]
    driver: Option<PathBuf>,
    /// A .java file, jar, data file or folder that every submission gets; may be repeated
    #[arg(long, value_name = "PATH")]
    provided: Vec<PathBuf>,
}

fn answers(list: &str) -> std::result::Result<String, String> {
    parse_answers(list).map(|_| list.to_owned())
}

pub fn run(arguments: &NewSpecArguments) -> Result<()> {
    let NewSpecArguments { dir, from, .. } = arguments;
    let path = dir.join("spec.toml");
    if path.exists() {
        return Err(Error::Input(format!("{} is there already; name another folder", path.display())));
    }
    let (options, source) = arguments.options()?;
    let Draft { text, uncovered } = waiting::during("Drafting the spec", || draft(&source, &options))?;
    let folder = dir.join(if source.files.len() > 1 { &options.solution } else { "" });
    for file in
        source.files.iter().filter(|file| folder.join(&file.name).canonicalize().ok() != from.canonicalize().ok())
    {
        write_new(&folder.join(&file.name), &file.text)?;
    }
    options.provided.files.iter().try_for_each(|(name, bytes)| write_new(&dir.join(name), bytes))?;
    write_new(&path, &text)?;
    let path = path.to_string_lossy();
    let spec = crate::cli::load_spec(&path)?;
    spec.reference.iter().try_for_each(|reference| say(reading(reference).trim_start()))?;
    if !uncovered.is_empty() {
        say(&format!("\nThese lines vary too, and no fact covers them:\n  {}", uncovered.join("\n  ")))?;
    }
    let report = waiting::during("Grading the solution", || Grader::new(&spec)?.grade(&source))?;
    if !report.is_faultless() {
        let Report { score, max, .. } = report;
        return Err(Error::Input(format!(
            "{path} was written, but the solution earns only {score} of {max} on it; see why with `racecheck spec verify {path}`"
        )));
    }
    say(&format!(
        "\nWrote {path}, on which the solution earns full marks. Look over its facts and its rubric.\n\
         To see which slips it would let pass, run: racecheck spec verify {path}"
    ))
}

/// By class, the constructors and methods that the driver speaks of.
fn members_used(driver: &SourceFile, solution: &Submission) -> RequiredMembers {
    let (driver, facts) = (FileFacts::read(&driver.name, &driver.text), Facts::read(solution, &Sought::default()));
    let used = |class: &ClassFacts| {
        let all = class.constructors.iter().chain(&class.methods);
        let own = all.filter(|member| {
            !member.modifiers.is_private && member.name != "main" && driver.mentions.contains(&member.name)
        });
        (class.name.clone(), own.map(|member| Signature::of(member).text()).collect())
    };
    facts.classes().filter(|class| class.top_level && driver.mentions.contains(&class.name)).map(used).collect()
}

impl NewSpecArguments {
    /// With the solution, less any copies of what is provided.
    fn options(&self) -> Result<(DraftOptions, Submission)> {
        let provided = Provided::default().with(&Vec::from_iter(self.driver.iter().chain(&self.provided)))?;
        let driver = self.driver.as_ref().map(|path| {
            let own = provided.sources.iter().find(|file| Some(file.saved_as.as_ref()) == path.file_name());
            own.ok_or_else(|| Error::Input(format!("--driver takes a .java file, which {} is not", path.display())))
        });
        let driver = driver.transpose()?;
        let used = driver.map(|file| FileFacts::read(&file.name, &file.text).type_mentions).unwrap_or_default();
        let sought = Sought {
            provided: provided.copies(),
            has_a_driver: driver.is_some(),
            required: Vec::from_iter(used),
            ..Sought::default()
        };
        let (source, folder) = (Submission::open(&self.from, &sought)?, std::path::absolute(&self.dir)?);
        let tops = provided.files.keys().map(|path| path.split('/').next().unwrap_or(path).to_owned());
        let options = DraftOptions {
            name: folder.file_name().map_or("assignment".into(), |name| name.display().to_string()),
            solution: if source.files.len() > 1 { "solution".to_owned() } else { source.files[0].name.clone() },
            provided_paths: Vec::from_iter(BTreeSet::from_iter(tops)),
            driver: driver.map(|file| file.name.trim_end_matches(".java").to_owned()),
            members: driver.map(|file| members_used(file, &source)).unwrap_or_default(),
            trials: self.trials(),
            answers: self.answers.clone(),
            provided: provided.clone(),
        };
        Ok((options, source))
    }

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
