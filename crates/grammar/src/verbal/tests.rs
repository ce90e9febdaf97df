use super::*;
use crate::FunctionWords;

/// Whether the words with a `*` are an expression of the verb with a `!`. Each word has its role after a slash.
fn is_offered(language: &str, lead: usize, sentence: &str) -> bool {
    let (list, items) = (FunctionWords::of(language).unwrap(), sentence.split(' ').collect::<Vec<_>>());
    let token = |item: &&str| {
        let (word, role) = item.trim_start_matches(['*', '!']).split_once('/').unwrap();
        Neighbour::new(
            Role::ALL[Role::NAMES.iter().position(|&name| name == role).unwrap()],
            list.classes(word),
        )
    };
    let tokens: Vec<_> = items.iter().map(token).collect();
    let marked = |mark| (0..items.len()).filter(|&at| items[at].starts_with(mark)).collect::<Vec<_>>();
    let (verb, wanted, mut is_found) = (marked('!')[0], marked('*'), false);
    let mut visit = |places: &[usize], is_whole| {
        is_found |= is_whole && places == wanted;
        wanted.starts_with(places)
    };
    match lead {
        0 => walk(list.family, &tokens, verb, &mut visit),
        _ => walk_from_before(list.family, &tokens, verb, lead, &mut visit),
    }
    is_found
}

#[test]
fn an_object_a_modifier_or_a_clause_may_split_an_expression() {
    for (language, sentence) in [
        ("en", "!gave/V it/Pron *up/Prt"),
        ("en", "!took/V her/Poss advice/N *into/P *account/N"),
        ("en", "!made/V a/Art very/Q hard/A *decision/N"),
        ("fr", "*s'/Refl est/Aux vite/R !rendu/V *compte/N"),
        ("de", "!nimmt/V an/P der/Art Sitzung/N *teil/Prt ./End"),
        ("de", "*in/P *Frage/N zu/To !stellen/V"),
        ("de", "*sich/Refl auf/P den/Art Urlaub/N !freut/V"),
    ] {
        assert!(is_offered(language, 0, sentence), "{sentence}");
    }
}

#[test]
fn other_words_keep_a_verb_from_its_partner() {
    for (language, sentence) in [
        ("en", "!lived/V in/P the/Art *room/N"),
        ("en", "!put/V the/Art book/N *on/P the/Art table/N"),
        ("en", "!gave/V it/Pron ,/End *up/Prt"),
        ("en", "!gave/V money/N and/And *up/Prt"),
        ("en", "!made/V a/Art good/A *decision/N tree/N"),
        ("en", "the/Art !making/V hard/A *decisions/N"),
        ("de", "!bringt/V den/Art Wein/N *an/P den/Art Rhein/Name"),
        ("de", "!stellt/V es/Pron in/P die/Art *Frage/N ./End"),
    ] {
        assert!(!is_offered(language, 0, sentence), "{sentence}");
    }
}

#[test]
fn leading_words_reach_their_verb_across_auxiliaries() {
    assert!(is_offered("fr", 2, "*il/Pron n'/Q *y/Pron !a/V pas/Q"));
    assert!(is_offered("fr", 1, "le/Art *travail/N qu'/Other il/Pron a/Aux !accompli/V"));
    assert!(is_offered("en", 1, "the/Art *vote/N will/Aux be/Aux !taken/V"));
    assert!(!is_offered("en", 1, "the/Art *vote/N and/And he/Pron !took/V"));
    assert!(!is_offered("en", 1, "the/Art *vote/N ,/End !taken/V"));
    assert!(!is_offered("en", 0, "the/Art *vote/N was/Aux !taken/V"));
}

#[test]
fn neighbours_always_match_and_nothing_beyond_the_reach_counts() {
    let mut random = fastrand::Rng::with_seed(1);
    let likely = [Role::N, Role::A, Role::Art, Role::R, Role::Prt, Role::Refl];
    for family in [Family::English, Family::Romance, Family::Germanic].repeat(1000) {
        let token = |_| {
            let roles = if random.bool() { &likely } else { Role::ALL };
            let role = roles[random.usize(..roles.len())];
            Neighbour { role, is_optional: role == Role::Art, is_reflexive: role == Role::Refl }
        };
        let (mut tokens, verb): (Vec<_>, _) = ((0..4 * REACH).map(token).collect(), 2 * REACH);
        tokens[verb].role = if random.bool() { Role::V } else { Role::N };
        let paths = |first: usize, end: usize| {
            let mut paths = Vec::new();
            let mut visit = |places: &[usize], is_whole| {
                paths.push((places.iter().map(|at| first + at).collect::<Vec<_>>(), is_whole));
                places.len() < 3
            };
            walk(family, &tokens[first..end], verb - first, &mut visit);
            walk_from_before(family, &tokens[first..end], verb - first, 2, &mut visit);
            paths
        };
        let all = paths(0, tokens.len());
        assert_eq!(all, paths(verb - REACH, verb + REACH + 1));
        let next = (verb + 1..=verb + 3).take_while(|&at| tokens[at].role != Role::End).collect::<Vec<_>>();
        assert!((1..=next.len()).all(|len| all.contains(&(next[..len].to_vec(), true))));
        if next.len() > 1 && tokens[verb + 1].is_optional {
            assert!(all.contains(&(vec![verb + 2], true)));
        }
    }
}

#[test]
fn categories_follow_the_roles() {
    use Role::{N, P, Prt, Refl};
    let name = |parts: &[Role], is_light| Category::of(parts, is_light).name();
    assert_eq!(
        [name(&[Prt, P], true), name(&[N, P], true), name(&[N], false)],
        ["VPC.full", "LVC.full", "VID"]
    );
    assert_eq!([name(&[Refl], false), name(&[P], false), name(&[P, N], true)], ["IRV", "IAV", "VID"]);
    assert_eq!(["lvc.cause", "food"].map(Category::named), [Some(Category::LightVerb), None]);
}
