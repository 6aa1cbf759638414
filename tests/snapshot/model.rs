//! Random graphs of derived values and readers, against plain recalculation.

use std::sync::Arc;

use fastrand::Rng;
use reprise::*;

const STATES: usize = 5;
const READERS: usize = 8;

/// Reads `condition`, and then one of two other values. Values below `STATES` are states.
#[derive(Clone, Copy)]
struct Formula {
    condition: usize,
    branches: [usize; 2],
}

impl Formula {
    fn random(random: &mut Rng, values: usize) -> Self {
        Self {
            condition: random.usize(..values),
            branches: [(); 2].map(|()| random.usize(..values)),
        }
    }

    fn run(self, mut read: impl FnMut(usize) -> u8) -> u8 {
        let condition = read(self.condition);
        (read(self.branches[usize::from(condition % 2)]) + condition / 2) % 4
    }
}

struct World {
    states: Vec<State<u8>>,
    formulas: Vec<Formula>,
    values: Vec<Arc<dyn Fn() -> u8 + Send + Sync>>,
}

impl World {
    fn random(random: &mut Rng) -> Self {
        let states: Vec<_> = (0..STATES).map(|_| State::new(0)).collect();
        let values =
            states.iter().cloned().map(|state| Arc::new(move || state.get()) as _).collect();
        let mut world = Self { states, formulas: Vec::new(), values };
        for _ in 0..12 {
            let (formula, below) =
                (Formula::random(random, world.values.len()), world.values.clone());
            let derived = Derived::new(move || formula.run(|value| below[value]()));
            world.formulas.push(formula);
            world.values.push(Arc::new(move || derived.get()));
        }
        world
    }

    fn expected(&self, value: usize) -> u8 {
        match self.states.get(value) {
            Some(state) => *state.peek(),
            None => self.formulas[value - STATES].run(|value| self.expected(value)),
        }
    }

    fn read(&self, value: usize) -> u8 {
        let got = self.values[value]();
        assert_eq!(got, self.expected(value));
        got
    }

    /// Returns the state if that changed it.
    fn write(&self, random: &mut Rng) -> Option<usize> {
        let (state, value) = (random.usize(..STATES), random.u8(..4));
        (self.states[state].update(|old| std::mem::replace(old, value)) != value).then_some(state)
    }
}

#[test]
fn exactly_the_readers_that_saw_something_different_are_reported() {
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let (world, observer) = (World::random(&mut random), Observer::new());
        let mut seen = vec![Vec::new(); READERS];
        let mut stale: Vec<_> = (0..READERS).collect();
        let mut elsewhere = MutableSnapshot::take();
        for _ in 0..40 {
            for reader in stale {
                let formula = Formula::random(&mut random, world.values.len());
                seen[reader].clear();
                observer.observe(reader, || {
                    formula.run(|value| seen[reader].push_mut((value, world.read(value))).1)
                });
            }
            let written: Vec<_> =
                (0..random.u8(..3)).filter_map(|_| world.write(&mut random)).collect();
            // Another snapshot keeps replacing the caches with its own results.
            elsewhere.enter(|| {
                (world.write(&mut random), world.read(random.usize(..world.values.len())))
            });
            if random.bool() {
                elsewhere = MutableSnapshot::take();
            }
            stale = observer.take_invalid();
            stale.sort_unstable();
            let differs = |&(value, saw): &(usize, u8)| {
                written.contains(&value) || world.expected(value) != saw
            };
            let expected: Vec<_> =
                (0..READERS).filter(|&reader| seen[reader].iter().any(differs)).collect();
            assert_eq!(stale, expected, "seed {seed}");
        }
    }
}
