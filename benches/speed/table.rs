//! Prints the results beside their targets.

use crate::cost::{Round, Spread};

#[derive(Default)]
pub struct Table {
    pub missed_a_target: bool,
}

impl Table {
    pub fn start(jobs: usize) -> Table {
        line(&format!("{jobs} jobs"), "median (range)", "at most", "", "");
        Table::default()
    }

    /// The side's time as a share of the baseline's, round by round.
    pub fn ratio(&mut self, work: &str, rounds: &[Round], most: Option<f64>) {
        let median = |of: fn(&Round) -> f64| Spread::of(rounds.iter().map(of)).map_or(0.0, |spread| spread.median);
        let (side, baseline) = (median(|round| round.side.seconds), median(|round| round.baseline.seconds));
        let mut detail = format!("{side:.2} s against {baseline:.2} s, {} rounds", rounds.len());
        let cpu_ratios = rounds.iter().filter_map(|round| Some(round.side.cpu_seconds? / round.baseline.cpu_seconds?));
        detail.extend(Spread::of(cpu_ratios).map(|cpu| format!("; CPU time {cpu}")));
        let ratios = rounds.iter().map(|round| round.side.seconds / round.baseline.seconds);
        self.row(&format!("{work}, time / baseline"), ratios, most, &detail);
    }

    /// The target is for the median.
    pub fn row(&mut self, work: &str, values: impl IntoIterator<Item = f64>, most: Option<f64>, detail: &str) {
        let Some(spread) = Spread::of(values) else { return self.not_measured(work, "this system has no /proc") };
        let missed = most.map(|most| spread.median > most);
        self.missed_a_target |= missed == Some(true);
        let result = missed.map_or("", |missed| if missed { "MISSED" } else { "met" });
        line(work, &spread.to_string(), &most.map(|most| format!("{most:.2}")).unwrap_or_default(), result, detail);
    }

    pub fn not_measured(&self, work: &str, why: &str) {
        line(work, "not measured", "", "", why);
    }
}

fn line(work: &str, measured: &str, most: &str, result: &str, detail: &str) {
    println!("{}", format!("{work:<42} {measured:<20} {most:>7}  {result:<6}  {detail}").trim_end());
}
