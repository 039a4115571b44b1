//! Picks the sources that make up the program: the race's file and what it refers to.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::candidate::CandidateFile;
use super::{Submission, kind, listed};
use crate::core::SourceFile;
use crate::engine::source::Sought;

/// A class of such a name in another folder is some other exercise, and the race means the JDK's.
const JDK_NAMES: [&str; 12] = [
    "Random",
    "Math",
    "Scanner",
    "String",
    "StringBuilder",
    "System",
    "Thread",
    "Integer",
    "Arrays",
    "List",
    "ArrayList",
    "Timer",
];

/// The most programs of one submission that are tried.
const MOST_STARTS: usize = 4;

/// The files, and for each the others that it refers to.
struct Project<'a> {
    files: &'a [CandidateFile],
    uses: Vec<Vec<usize>>,
}

/// The program whose file looks most like the race. `None` without candidates.
pub fn among(files: &[CandidateFile], sought: &Sought) -> Option<Submission> {
    let project = Project::new(files);
    let claims: Vec<_> = (0..files.len()).map(|index| project.claim(index, sought)).collect();
    let root = (0..files.len()).min_by_key(|index| Reverse((&claims[*index], files[*index].tidiness())))?;
    let best = &files[root].file.saved_as;
    tracing::debug!(java_files = files.len(), "starting from {best}, which looks most like the assignment");
    let declaring = |name: &String| {
        let own = (0..files.len()).filter(|index| files[*index].class_names().any(|own| own == name));
        own.min_by_key(|index| Reverse(files[*index].tidiness()))
    };
    let required = IndexSet::<usize>::from_iter(sought.required.iter().filter_map(declaring));
    let root = required.first().copied().unwrap_or(root);
    let mut chosen =
        project.reach(IndexSet::<usize>::from_iter([root].into_iter().chain(required)).into_iter().collect());
    if !sought.has_a_driver && !chosen.iter().any(|index| files[*index].facts.has_main()) {
        let starts = |index: &usize| {
            files[*index].facts.has_main()
                && !files[*index].is_test()
                && project.uses[*index].contains(&root)
                && !project.clashes(*index, &chosen)
        };
        let starter = (0..files.len()).filter(starts).min_by_key(|index| Reverse(files[*index].tidiness()));
        chosen = project.reach(chosen.iter().copied().chain(starter).collect());
    }
    if !sought.topic.is_empty() {
        let mut others =
            Vec::from_iter((0..files.len()).filter(|index| project.may_start(*index) && !chosen.contains(index)));
        others.sort_by_key(|index| Reverse((&claims[*index], files[*index].tidiness())));
        for other in others.into_iter().take(MOST_STARTS - 1) {
            let new = Vec::from_iter(project.reach(vec![other]).into_iter().filter(|index| !chosen.contains(index)));
            if !new.iter().any(|index| project.clashes(*index, &chosen)) {
                chosen.extend(new);
            }
        }
    }
    let differs = |index: &usize| chosen.iter().all(|taken| files[*taken].file.text != files[*index].file.text);
    let rivals = (0..files.len())
        .filter(|index| claims[*index] == claims[root] && !sought.has_a_driver || project.clashes(*index, &chosen))
        .filter(differs);
    let rivals: Vec<String> = rivals.map(|index| files[index].file.saved_as.clone()).collect();
    let mut submission = project.submission(chosen);
    if !rivals.is_empty() {
        let graded: Vec<String> = submission.files.iter().map(|file| file.saved_as.clone()).collect();
        let (graded, rivals) = (listed(&graded, ", "), listed(&rivals, ", "));
        submission
            .notes
            .push(format!("There is more than one version of the program. Graded: {graded}. Left out: {rivals}."));
    }
    Some(submission)
}

/// Each class with a `main` that may be the assignment's, the likeliest first, and the files that it needs.
pub fn starts(files: &[CandidateFile]) -> Vec<(String, Vec<SourceFile>)> {
    let project = Project::new(files);
    let own = (0..files.len()).filter(|index| project.may_start(*index)).flat_map(|index| {
        let needed = Vec::from_iter(project.reach(vec![index]).into_iter().map(|part| files[part].file.clone()));
        let mut classes =
            Vec::from_iter(files[index].facts.classes.iter().filter(|class| class.method("main").is_some()));
        classes.sort_by_key(|class| !class.modifiers.is_public);
        classes.into_iter().map(move |class| (class.name.clone(), needed.clone()))
    });
    own.take(MOST_STARTS).collect()
}

/// The program that the first file starts.
pub fn from_first(files: &[CandidateFile]) -> Submission {
    let project = Project::new(files);
    project.submission(project.reach(vec![0]))
}

impl<'a> Project<'a> {
    fn new(files: &'a [CandidateFile]) -> Self {
        let mut declaring: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, file) in files.iter().enumerate() {
            file.class_names().for_each(|name| declaring.entry(name).or_default().push(index));
        }
        let uses = files.iter().map(|user| {
            let places: Vec<(&str, &str)> = user.places_to_look().collect();
            let resolve = |name: &String| {
                let offers = declaring.get(name.as_str()).filter(|_| !user.declares(name))?.iter().copied();
                let visible = offers.filter(|index| can_use(user, &places, &files[*index], name));
                visible.min_by_key(|index| Reverse((shared_folders(user, &files[*index]), files[*index].tidiness())))
            };
            user.facts.type_mentions.iter().filter_map(resolve).collect()
        });
        Project { files, uses: uses.collect() }
    }

    fn may_start(&self, index: usize) -> bool {
        let file = &self.files[index];
        file.facts.has_main()
            && !file.is_test()
            && self.reach(vec![index]).iter().any(|part| self.files[*part].facts.draws())
    }

    /// How strongly a file claims to be the race, whatever its path.
    fn claim(&self, index: usize, sought: &Sought) -> impl Ord + use<> {
        let file = &self.files[index];
        let likeness = file.likeness;
        let has_main = file.facts.has_main();
        let program = if has_main { self.reach(vec![index]) } else { vec![index] };
        let names_racers =
            (0..file.speaks_of.len()).all(|racer| program.iter().any(|part| self.files[*part].speaks_of[racer]));
        let about_race = likeness.near_name || likeness.required_methods > 0 || names_racers;
        let speaks_of =
            |word: &&String| program.iter().any(|part| self.files[*part].facts.speaks_of(std::slice::from_ref(word)));
        let topic = sought.topic.iter().filter(speaks_of).count();
        let plausible = (!file.is_test(), about_race, file.has_statements(), kind::named_java(&file.file.saved_as));
        (
            plausible,
            likeness.exact_name,
            likeness.near_name,
            likeness.required_methods > 0,
            has_main,
            self.may_start(index),
            topic,
        )
    }

    /// Adds all that the chosen files refer to, in order of first use.
    fn reach(&self, mut chosen: Vec<usize>) -> Vec<usize> {
        let mut taken: HashSet<&str> = chosen.iter().flat_map(|index| self.files[*index].names_taken()).collect();
        let mut next = 0;
        while let Some(&user) = chosen.get(next) {
            for &used in &self.uses[user] {
                if !self.files[used].names_taken().any(|name| taken.contains(name)) {
                    taken.extend(self.files[used].names_taken());
                    chosen.push(used);
                }
            }
            next += 1;
        }
        chosen
    }

    fn clashes(&self, index: usize, chosen: &[usize]) -> bool {
        let mut taken = chosen.iter().flat_map(|other| self.files[*other].names_taken());
        taken.any(|name| self.files[index].names_taken().any(|own| own == name))
    }

    fn submission(&self, mut chosen: Vec<usize>) -> Submission {
        if let Some(race) = (0..chosen.len()).min_by_key(|at| Reverse(self.files[chosen[*at]].likeness)) {
            chosen[..=race].rotate_right(1);
        }
        let files = Vec::from_iter(chosen.into_iter().map(|index| self.files[index].file.clone()));
        tracing::debug!("the program is {}", Vec::from_iter(files.iter().map(|file| &*file.saved_as)).join(", "));
        Submission { files, ..Submission::default() }
    }
}

fn can_use(user: &CandidateFile, places: &[(&str, &str)], other: &CandidateFile, name: &str) -> bool {
    let package = other.package();
    let spelt_out = !package.is_empty() && user.file.text.contains(&format!("{package}.{name}"));
    let hides_jdk = JDK_NAMES.contains(&name) && user.folder() != other.folder();
    spelt_out || (places.contains(&(package, name)) && !hides_jdk)
}

/// Ranks the user's own folder first, and then by how much of the path is shared.
fn shared_folders(user: &CandidateFile, other: &CandidateFile) -> (bool, usize) {
    let shared = user.folder().split('/').zip(other.folder().split('/')).take_while(|(ours, theirs)| ours == theirs);
    (user.folder() == other.folder(), shared.count())
}
