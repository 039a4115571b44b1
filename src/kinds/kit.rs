//! Course material from a spec: the handout and the starter file. Neither holds any part of a solution.

use super::board::Board;
use super::race::{RaceSpec, Racer};
use super::reference::{Fact, Reference};
use super::{Signature, Spec};
use crate::core::Points;

const SAMPLE_LINES: usize = 16;

/// Text that stays within its cell of a Markdown table.
fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

fn code(texts: impl Iterator<Item = impl AsRef<str>>, joint: &str) -> String {
    texts.map(|text| format!("`{}`", text.as_ref())).collect::<Vec<_>>().join(joint)
}

pub fn handout(spec: &Spec, sample: &str, class: &str, spec_argument: &str) -> String {
    let mut parts = vec![format!("# {}", spec.title)];
    parts.extend(spec.handout.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()));
    parts.extend(spec.race_spec().iter().flat_map(race));
    parts.extend(spec.reference.iter().filter(|reference| reference.driver.is_none()).flat_map(facts));
    parts.extend(spec.board.iter().flat_map(board));
    parts.extend(members(spec));
    for (class, signatures) in &spec.members {
        parts.push(format!("## The class `{class}`\n\nIt needs:\n\n- {}", code(signatures.iter(), "\n- ")));
    }
    if !spec.provided_files.is_empty() {
        let driver = spec.driver().map(|driver| format!(" Your code is run by `{driver}`, and needs no `main`."));
        let files = code(spec.provided_files.files.keys(), ", ");
        parts.push(format!("## What you are given\n\nThese are in `starter`: {files}.{}", driver.unwrap_or_default()));
    }
    let mut lines: Vec<&str> = sample.lines().map(str::trim_end).collect();
    if lines.len() > SAMPLE_LINES {
        lines.splice(SAMPLE_LINES / 2..lines.len() - SAMPLE_LINES / 2, ["..."]);
    }
    let with = spec.reference.as_ref().map(|reference| reference.sample().0).filter(|with| !with.is_empty());
    let with = with.map_or(String::new(), |with| format!(", with {with}"));
    parts.push(format!("## A sample run\n\nThis is `sample.txt`{with}:\n\n````text\n{}\n````", lines.join("\n")));
    let items = spec.items.values().filter(|item| item.points > Points::default());
    let rows: String = items.map(|item| format!("| {} | {} |\n", cell(&item.title), item.points)).collect();
    parts.push(format!("## Rubric\n\n| Item | Points |\n|---|---|\n{rows}| **Total** | **{}** |", spec.max_score()));
    if spec.sets_late && spec.late.percent_per_day > 0.0 {
        parts.push(format!("Each day that has started since the deadline costs {}%.", spec.late.percent_per_day));
    }
    parts.push(format!(
        "## Check your program\n\nStart from `starter/{class}.java`. This shows your score, and what to fix:\n\n\
         ```sh\nracecheck check starter/{class}.java --spec {spec_argument}\n```\n"
    ));
    parts.join("\n\n")
}

fn race(spec: &RaceSpec) -> Vec<String> {
    let (output, squares) = (&spec.output, spec.race.squares);
    let mut rules = format!(
        "## The race\n\nThe track has {squares} squares, and both racers start on square 1. In each tick both make one \
         move, chosen at random. A racer that slips back past square 1 stays on it. Whoever reaches or passes square \
         {squares} wins; if both do so in the same tick, it is a tie."
    );
    if let Some(limit) = spec.race.tick_limits.first() {
        rules += &format!(" After {limit} ticks the race is stopped, and the racer in front wins.");
    }
    let table = |racer: &Racer| {
        let rows = racer.moves.iter().map(|row| {
            let distance =
                if row.from == row.to { format!("{:+}", row.from) } else { format!("{:+} to {:+}", row.from, row.to) };
            format!("\n| {} | {}% | {} |", cell(&row.name), row.percent, distance.replace("+0", "0"))
        });
        format!("| {} | Chance | Squares |\n|---|---|---|{}", cell(&racer.name), rows.collect::<String>())
    };
    let with_ticks = |line: &String| format!("`{}`, where N is the number of ticks", line.replace("{ticks}", "N"));
    let [first, second] = [0, 1].map(|racer| spec.racer(racer));
    let lines = [
        (!output.banner.is_empty())
            .then(|| format!("Before the race, a line each: {}.", code(output.banner.iter(), ", "))),
        Some(format!(
            "{}fter each tick, the track on one line: `{}` for {}, `{}` for {}, and `{}` where both stand.",
            if output.start_frame { "At the start and a" } else { "A" },
            first.letter,
            first.name,
            second.letter,
            second.name,
            output.shared
        )),
        output.header.as_ref().map(|line| format!("Above each track: {}.", with_ticks(line))),
        output.ruler.map(|mark| format!("Below each track: a line of {squares} `{mark}`.")),
        output.timeout.as_ref().map(|line| format!("If the race is stopped: `{line}`")),
        Some(format!("The result: {}", code([&first.wins, &second.wins, &output.tie].iter(), " or "))),
        output.elapsed.as_ref().map(|line| format!("Last: {}.", with_ticks(line))),
    ];
    let lines: String = lines.into_iter().flatten().map(|line| format!("\n- {line}")).collect();
    let spread = "Within a move, each distance is as likely as the others.".to_owned();
    vec![rules, table(first), table(second), spread, format!("## What to print\n{lines}")]
}

fn board(spec: &Board) -> Vec<String> {
    let Board { squares, block, plain, .. } = spec;
    let racers = || spec.racers.values();
    let rolls = Vec::from_iter(racers().map(|racer| format!("the {} rolls 1 to {}", racer.name, racer.top_speed)));
    let rules = format!(
        "## The race\n\nThe board has {squares} squares, and both racers start on square 0. Each block of {block} holds \
         one of each special square, which may fall anywhere in it. In a round {}, each face as likely as the others, \
         and then the square that each has landed on takes effect. The race ends once a racer is home: on the last \
         square or past it, as you choose.",
        rolls.join(" and ")
    );
    let mut table =
        format!("| Square | {} |\n|---|---|---|", Vec::from_iter(racers().map(|racer| cell(&racer.name))).join(" | "));
    for (index, special) in spec.specials.values().enumerate() {
        let effect = |racer| match spec.reaction(racer, index) {
            Some(reaction) if reaction.chains() => reaction.describe(special) + ", and the new square takes effect too",
            Some(reaction) => reaction.describe(special),
            None => "nothing".to_owned(),
        };
        table += &format!(
            "\n| `{}` {} | {} | {} |",
            cell(&special.symbol),
            cell(&special.name),
            cell(&effect(0)),
            cell(&effect(1))
        );
    }
    let marks = racers().map(|racer| format!("\n- the {} as one of {}", racer.name, code(racer.marks.iter(), ", ")));
    let output = format!(
        "## What to print\n\nDraw the board before the race and after each round, with `{plain}` for a plain square, and:\n{}\n\n\
         At the end, say which racer wins. The other words are up to you. So are the number of lines of the board, who shows on a \
         shared square, who moves first, whether the round of landing counts as a rest, and who wins a double finish.",
        marks.collect::<String>()
    );
    vec![rules, table, output]
}

fn facts(reference: &Reference) -> Vec<String> {
    let line = |(id, fact): (&String, &Fact)| {
        let phrases = || fact.says.values().filter_map(|phrases| Some(phrases.first()?.replace("{*}", "...")));
        let form = match fact.numbers() {
            _ if fact.exact && fact.lines.is_empty() => format!("in just these words: {}", code(phrases(), " or ")),
            _ if fact.exact => format!("in just these words: {}", code(fact.lines.iter(), " or ")),
            0 if !fact.words.is_empty() => format!("as one of {}", code(fact.words.keys(), ", ")),
            0 if fact.says.is_empty() => "as it is".to_owned(),
            0 => format!("in words such as {}", code(phrases(), " or ")),
            1 => "in digits".to_owned(),
            numbers => format!("as {numbers} numbers on one line"),
        };
        format!("\n- the {}, {form}", reference.name_of(id))
    };
    let order = if reference.any_order { "in any order" } else { "as they happen" };
    let facts: String = reference.facts.iter().map(line).collect();
    let dice = " So are the way in which you draw your random numbers and the class that you draw them from, but give it \
        no fixed seed.";
    let free = format!("Other wording and extra text are up to you.{}", if reference.has_dice() { dice } else { "" });
    vec![format!("## What to print\n\nPrint these, {order}:\n{facts}"), free]
}

/// The declaration of each required method, with what it is for.
fn methods(spec: &Spec) -> Vec<(String, String)> {
    let methods = spec.class.iter().flat_map(|class| &class.methods);
    let described = methods.map(|(name, method)| match (method.does.as_str(), spec.racers.get(&method.does)) {
        ("random", _) => {
            (format!("int {name}(int low, int high)"), "returns a random number from low to high, both included".into())
        }
        (_, Some(racer)) => (format!("void {name}()"), format!("makes one move for {}", racer.name)),
        _ => (format!("void {name}()"), "draws the track".into()),
    });
    described.collect()
}

fn members(spec: &Spec) -> Option<String> {
    let class = spec.class.as_ref()?;
    let constants = [(&class.track_constant, "the number of squares"), (&class.limit_constant, "the tick limit")];
    let constants = constants
        .into_iter()
        .filter_map(|(name, what)| Some(format!("a `static final` constant `{}` for {what}", name.as_ref()?)));
    let constructor =
        spec.race.is_some().then(|| "a constructor that runs the race, and a `main` that calls it".to_owned());
    let methods = methods(spec).into_iter().map(|(declaration, duty)| format!("`{declaration}`, which {duty}"));
    let comments = (class.step_comments > 0)
        .then(|| format!("Javadoc comments, and at least {} comments on the steps inside", class.step_comments));
    let lines: String =
        constants.chain(constructor).chain(methods).chain(comments).map(|line| format!("\n- {line}")).collect();
    Some(format!(
        "## The class\n\nCall it `{}`.{}{lines}",
        class.name,
        if lines.is_empty() { "" } else { " It needs:\n" }
    ))
}

/// The name of the class, and its source.
pub fn starter(spec: &Spec) -> (String, String) {
    if let Some((class, signatures)) = spec.members.first().filter(|_| spec.driver().is_some()) {
        let stubs =
            signatures.iter().filter_map(|text| Some(format!("    {}\n", Signature::parse(text)?.stub("/* TODO */ "))));
        return (class.clone(), format!("public class {class} {{\n{}}}\n", Vec::from_iter(stubs).join("\n")));
    }
    let words = spec.name.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let named: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let class = spec
        .class
        .as_ref()
        .map_or(if named.is_empty() { "Main".to_owned() } else { named }, |class| class.name.clone());
    let stub = |declaration: &str, duty: &str| {
        let result = if declaration.starts_with("int") { "\n        return 0;" } else { "" };
        format!("    public {declaration} {{\n        // TODO: {duty}{result}\n    }}\n")
    };
    let has_constructor = spec.class.is_some() && spec.race.is_some();
    let mut members = vec![stub("static void main(String[] args)", "your program starts here")];
    members.extend(has_constructor.then(|| stub(&format!("{class}()"), "runs the race")));
    members.extend(methods(spec).iter().map(|(declaration, duty)| stub(declaration, &duty.replace('\\', "/"))));
    let source = format!("public class {class} {{\n{}}}\n", members.join("\n"));
    (class, source)
}
