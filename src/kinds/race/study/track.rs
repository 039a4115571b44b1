//! The steered races of one program, with its squares counted as the program means them.

use super::finish::Finish;
use super::frames::{self, Frame};
use super::layout::Layout;
use super::moves::Course;
use super::race::Race;
use crate::kinds::race::spec::RaceSpec;

pub struct Track {
    pub races: Vec<Race>,
    /// The frames of each race.
    pub frames: Vec<Vec<Frame>>,
    pub layout: Layout,
    /// `None` if the members were called apart, without the program's loop.
    pub finish: Option<[Finish; 2]>,
    /// After how many ticks the loop stops with nobody home.
    pub limit: Option<usize>,
    /// Whether a racer's dice can take it forward.
    pub can_finish: [bool; 2],
    /// Whether a faulty move was left out of these races.
    pub lacks_a_move: bool,
    /// The value of a position on square 1.
    pub first_value: i64,
    /// The names of the position variables.
    pub variables: [String; 2],
}

/// A step towards the start, and where it really ended.
pub struct Slip<'a> {
    pub race: &'a Race,
    pub turn: usize,
    pub racer: usize,
    pub aim: i64,
    pub landed: i64,
}

impl Track {
    /// `races` count squares as the course's gauges do.
    pub fn new(spec: &RaceSpec, races: Vec<Race>, finish: Option<[Finish; 2]>, course: &Course) -> Track {
        let origin = (course.gauges[0].origin, course.gauges[0].direction);
        let variables =
            course.gauges.each_ref().map(|gauge| gauge.path.rsplit([':', '.']).next().unwrap_or_default().to_owned());
        let layout = Layout::fit(&[]);
        let mut track = Track {
            races,
            frames: Vec::new(),
            layout,
            finish,
            limit: None,
            can_finish: [true; 2],
            lacks_a_move: false,
            first_value: origin.0,
            variables,
        };
        track.read_frames();
        let by = 1 - track.first_square(spec, origin);
        if by != 0 {
            track.races.iter_mut().for_each(|race| race.renumber(by));
            track.finish = finish.map(|finish| finish.map(|finish| finish.renumbered(by)));
            track.first_value -= origin.1 * by;
            track.read_frames();
        }
        track
    }

    fn read_frames(&mut self) {
        let lanes = frames::has_lanes(&self.races);
        let read = |race: &Race| if race.read_in_full { frames::frames(race, lanes) } else { Vec::new() };
        self.frames = self.races.iter().map(read).collect();
        self.layout = Layout::fit(&self.frames.iter().flatten().collect::<Vec<_>>());
    }

    pub fn all_frames(&self) -> impl Iterator<Item = (&Race, &Frame)> {
        self.races.iter().zip(&self.frames).flat_map(|(race, frames)| frames.iter().map(move |frame| (race, frame)))
    }

    pub fn race(&self, name: &str) -> Option<&Race> {
        self.races.iter().find(|race| race.name == name)
    }

    pub fn slips(&self) -> Vec<Slip<'_>> {
        let mut slips = Vec::new();
        for race in self.races.iter().filter(|race| race.read_in_full) {
            for (index, turn) in race.turns.iter().enumerate().filter(|(index, _)| index + 1 < race.run.ticks.len()) {
                for racer in
                    (0..2).filter(|&racer| turn.step[racer].is_some_and(|step| step < 0) && turn.aim(racer) <= 3)
                {
                    let next = race.turns.get(index + 1).filter(|next| !next.put[racer]);
                    let went_on_from =
                        next.and_then(|next| Some(next.after[racer] - next.step[racer].filter(|&step| step > 0)?));
                    let put_back_late = went_on_from
                        .filter(|&from| turn.after[racer] < from && from <= 1 && turn.after[racer] == turn.aim(racer));
                    slips.push(Slip {
                        race,
                        turn: index,
                        racer,
                        aim: turn.aim(racer),
                        landed: put_back_late.unwrap_or(turn.after[racer]),
                    });
                }
            }
        }
        slips
    }

    /// The start, the wall, the finish and the drawing each imply a first square. The one that blames least wins.
    fn first_square(&self, spec: &RaceSpec, (value, direction): (i64, i64)) -> i64 {
        let Some(start) = self.races.first().map(|race| race.start) else { return 1 };
        let slips = self.slips();
        let walls: Vec<i64> = slips.iter().filter(|slip| slip.landed > slip.aim).map(|slip| slip.landed).collect();
        let finishes: Vec<i64> = self.finish.iter().flatten().filter_map(|finish| finish.square()).collect();
        let drawn = self.all_frames().any(|(_, frame)| !frame.marks.is_empty()) && self.layout.cell == 1;
        let blame = |first: &i64| {
            let column = self.layout.margin + first - 1;
            let wrong_start = start != [*first; 2];
            let wrong_wall = walls.iter().any(|wall| wall != first && !(wrong_start && start.contains(wall)));
            let wrong_finish = finishes.iter().any(|finish| finish - first + 1 != spec.race.squares);
            let misdrawn = drawn && (column < 0 || column == 1);
            let faults = [(wrong_start, 10), (wrong_wall, 10), (wrong_finish, 10), (misdrawn, 15)];
            faults.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<u32>()
        };
        let usual =
            [1, 0].map(|first_value| direction * (first_value - value) + 1).into_iter().filter(|_| direction > 0);
        let from_finish = finishes.iter().map(|finish| finish - spec.race.squares + 1).filter(|_| direction < 0);
        let starts = start.into_iter().filter(|square| direction < 0 || (0..=1).contains(&(value + square - 1)));
        starts.chain(usual).chain(from_finish).chain(start).min_by_key(blame).unwrap_or(1)
    }
}
