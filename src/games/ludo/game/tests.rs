use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const TORTOISE: usize = 0;
const RABBIT: usize = 1;
const STAR: usize = 0;
const PORTAL: usize = 1;
const MINE: usize = 2;
const DOWNHILL: usize = 3;
const TREE: usize = 4;

/// A game on a hand-made track, from these positions, whose dice begin with these (top speed, roll) pairs.
fn staged<'r>(
    rules: &'r LudoRules,
    specials: &[(i32, usize)],
    positions: [i32; 2],
    rolls: &[(i32, i32)],
) -> LudoGame<'r> {
    let rolls_so = |random: &JavaRandom| {
        let mut random = random.clone();
        rolls.iter().all(|&(top_speed, wanted)| roll(&mut random, top_speed) == wanted)
    };
    let mut track = LudoTrack::blank(rules);
    for &(position, kind) in specials {
        track.place(position, kind);
    }
    let runners = positions.map(|position| AnimalState { position, rests_left: 0 }).to_vec();
    LudoGame { rules, track, runners, rounds: 0, random: (0..).map(JavaRandom::new).find(rolls_so).unwrap() }
}

/// Where an animal that has landed on `at` ends up, and what it is told on the way.
fn land(animal: usize, at: i32, specials: &[(i32, usize)], rolls: &[(i32, i32)]) -> (i32, Vec<EventKind>) {
    let rules = LudoRules::built_in();
    let mut game = staged(&rules, specials, [at; 2], rolls);
    let mut told = Vec::new();
    game.judge(animal, &mut |what| told.push(what));
    (game.position(animal), told)
}

fn moved(kind: usize, at: i32, to: i32) -> EventKind {
    EventKind::Met { kind, at, effect: SquareEffect::Moved { to } }
}

fn starred(at: i32, to: i32) -> EventKind {
    EventKind::Met { kind: STAR, at, effect: SquareEffect::Rolled { to } }
}

#[test]
fn every_portal_and_mine_leads_where_it_should_and_is_not_judged_again() {
    let places = [5, 25, 45, 65, 99];
    for (animal, kind, ends) in [
        (TORTOISE, PORTAL, [45, 65, 99, 100, 100]),
        (RABBIT, PORTAL, [25, 45, 65, 99, 100]),
        (TORTOISE, MINE, [0, 5, 25, 45, 65]),
        (RABBIT, MINE, [0, 0, 5, 25, 45]),
    ] {
        let mut specials = vec![(0, STAR), (30, TREE)];
        specials.extend(places.map(|place| (place, kind)));
        for (at, to) in places.into_iter().zip(ends) {
            assert_eq!(land(animal, at, &specials, &[]), (to, vec![moved(kind, at, to)]));
        }
    }
}

#[test]
fn a_downhill_moves_only_the_tortoise_and_a_tree_stops_only_the_rabbit() {
    let specials = [(7, DOWNHILL), (9, TREE), (95, DOWNHILL)];
    let nothing = |kind, at| (at, vec![EventKind::Met { kind, at, effect: SquareEffect::Nothing }]);
    assert_eq!(land(TORTOISE, 7, &specials, &[]), (17, vec![moved(DOWNHILL, 7, 17), EventKind::Ran]));
    assert_eq!(land(TORTOISE, 95, &specials, &[]), (105, vec![moved(DOWNHILL, 95, 105), EventKind::Home]));
    assert_eq!(land(RABBIT, 7, &specials, &[]), nothing(DOWNHILL, 7));
    assert_eq!(land(TORTOISE, 9, &specials, &[]), nothing(TREE, 9));
}

#[test]
fn a_chain_runs_until_a_square_that_is_not_judged_again() {
    let specials = [(2, MINE), (10, STAR), (13, DOWNHILL), (23, DOWNHILL), (33, STAR), (34, MINE)];
    let chain =
        vec![starred(10, 13), moved(DOWNHILL, 13, 23), moved(DOWNHILL, 23, 33), starred(33, 34), moved(MINE, 34, 2)];
    assert_eq!(land(TORTOISE, 10, &specials, &[(3, 3), (3, 1)]), (2, chain));
    assert_eq!(land(RABBIT, 99, &[(99, STAR)], &[(6, 6)]), (105, vec![starred(99, 105), EventKind::Home]));
}

#[test]
fn a_star_onto_a_tree_costs_the_rabbit_two_rolls() {
    let rules = LudoRules::built_in();
    let mut game = staged(&rules, &[(12, STAR), (17, TREE)], [50, 10], &[(3, 1), (6, 2), (6, 5)]);
    let mut rabbit =
        || game.play_round().iter().filter(|event| event.animal == RABBIT).map(|event| event.what).collect::<Vec<_>>();
    let rests = EventKind::Met { kind: TREE, at: 17, effect: SquareEffect::Rests { rounds_left: 2 } };
    assert_eq!(rabbit(), [EventKind::Rolled { from: 10, to: 12 }, starred(12, 17), rests]);
    assert_eq!(rabbit(), [EventKind::Rested { rounds_left: 1 }]);
    assert_eq!(rabbit(), [EventKind::Rested { rounds_left: 0 }]);
    assert!(matches!(rabbit()[..], [EventKind::Rolled { from: 17, .. }, EventKind::Ran]));
}

#[test]
fn both_roll_before_the_tortoises_star_does() {
    let rules = LudoRules::built_in();
    let mut game = staged(&rules, &[(1, STAR)], [0, 0], &[(3, 1), (6, 6), (3, 2)]);
    game.play_round();
    assert_eq!([game.position(TORTOISE), game.position(RABBIT)], [3, 6]);
}

#[test]
fn of_two_that_come_home_in_one_round_the_further_wins_and_level_goes_to_the_rabbit() {
    let rules = LudoRules::built_in();
    for (positions, winner) in [
        ([99, 97], Some(TORTOISE)),
        ([97, 99], Some(RABBIT)),
        ([98, 98], Some(RABBIT)),
        ([97, 96], Some(TORTOISE)),
        ([96, 96], None),
        // The last portal leads to 100 exactly.
        ([87, 97], Some(RABBIT)),
        ([98, 87], Some(TORTOISE)),
    ] {
        let mut game = staged(&rules, &[(90, PORTAL)], positions, &[(3, 3), (6, 3)]);
        game.play_round();
        assert_eq!(game.winner(), winner, "{positions:?}");
    }
}

#[test]
fn a_backward_chain_stops_on_a_special_start() {
    let text = LudoRules::BUILT_IN.replace(", again = true", "").replace("by = -1 }", "by = -1, again = true }");
    let rules = LudoRules::parse(&text).unwrap();
    let mut game = staged(&rules, &[(0, MINE), (30, MINE)], [30, 0], &[]);
    let mut told = Vec::new();
    game.judge(TORTOISE, &mut |what| told.push(what));
    assert_eq!(told, [moved(MINE, 30, 0), moved(MINE, 0, 0)]);
}

fn any_reaction() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<bool>().prop_map(|again| format!("do = 'roll', again = {again}")),
        (1..4).prop_map(|rounds| format!("do = 'rest', rounds = {rounds}")),
        ("move|jump", -4..5, any::<bool>())
            .prop_map(|(does, by, again)| format!("do = '{does}', by = {by}, again = {again}")),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_block_holds_its_share_of_each_square(seed: i64, block in 7..30, blocks in 1..8, mines in 0..4usize) {
        let mut rules = LudoRules { length: block * blocks, block, ..LudoRules::built_in() };
        rules.squares[MINE].per_block = mines;
        let mut game = LudoGame::new(&rules, JavaRandom::new(seed));
        game.restart();
        for first in (0..blocks).map(|index| index * block) {
            let held = |kind| (first..first + block).filter(|&square| game.kind_at(square) == Some(kind)).count();
            prop_assert_eq!([STAR, PORTAL, MINE, DOWNHILL, TREE].map(held), [1, 1, mines, 1, 1]);
        }
    }

    #[test]
    fn every_game_ends_with_the_winner_home_and_furthest_on(seed: i64) {
        let rules = LudoRules::built_in();
        let mut game = LudoGame::new(&rules, JavaRandom::new(seed));
        let winner = game.play_out(|_| {}).unwrap();
        prop_assert!(game.position(winner) >= game.position(1 - winner).max(100) && game.rounds() < 1000);
    }

    #[test]
    fn accepted_rules_have_no_endless_chain(seed: i64, top_speed in 1..4, [a, b] in [any_reaction(), any_reaction()]) {
        let text = format!(
            "format = 1\ntrack = {{ length = 12, block = 3 }}\nsquares = {{ a.symbol = 'aa', b.symbol = 'bb' }}\n\
             animals.x = {{ top_speed = {top_speed}, reactions = {{ a = {{ {a} }}, b = {{ {b} }} }} }}"
        );
        match LudoRules::parse(&text) {
            Err(reason) => prop_assert!(reason.contains("endless chain"), "{reason}"),
            Ok(rules) => {
                let mut game = LudoGame::new(&rules, JavaRandom::new(seed));
                while game.winner().is_none() && game.rounds() < 50 {
                    // A roll, each square once, and the end of the chain.
                    let mut events = 0;
                    game.play_round_into(&mut |_| {
                        events += 1;
                        assert!(events <= 14, "{text}");
                    });
                    prop_assert!(game.position(0) >= 0);
                }
            }
        }
    }
}
