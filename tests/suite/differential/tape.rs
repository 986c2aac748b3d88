//! The choices behind a random spec. Smaller and fewer choices give a simpler spec, so shrinking works on
//! the tape and needs to know nothing about TLA+ (the idea of Hypothesis, MacIver and Donaldson 2020).

pub struct Tape {
    pub choices: Vec<usize>,
    read: usize,
    /// Supplies the choices past the end. Without it they are 0.
    chance: Option<fastrand::Rng>,
}

impl Tape {
    pub fn random(seed: u64) -> Tape {
        Tape { choices: Vec::new(), read: 0, chance: Some(fastrand::Rng::with_seed(seed)) }
    }

    pub fn replay(choices: &[usize]) -> Tape {
        Tape { choices: choices.to_vec(), read: 0, chance: None }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        if self.read == self.choices.len() {
            self.choices.push(self.chance.as_mut().map_or(0, |chance| chance.usize(..bound)));
        }
        self.read += 1;
        self.choices[self.read - 1] % bound
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}

/// Removes and zeroes runs of choices for as long as `fails` holds, in at most `attempts` tries.
pub fn shrink(mut choices: Vec<usize>, mut attempts: usize, fails: impl Fn(&[usize]) -> bool) -> Vec<usize> {
    loop {
        let before = choices.clone();
        for len in [32usize, 16, 8, 6, 4, 3, 2, 1] {
            let mut start = choices.len();
            while start > 0 && attempts > 0 {
                start = start.saturating_sub(len.div_ceil(3)).min(choices.len());
                let run = start..choices.len().min(start + len);
                let without = [&choices[..start], &choices[run.end..]].concat();
                let zeroed = [&choices[..start], &vec![0; run.len()], &choices[run.end..]].concat();
                let zero_instead = [&choices[..start], &[0, 0][..run.len().min(2)], &choices[run.end..]].concat();
                let mut simpler = [without, zero_instead, zeroed].into_iter().filter(|other| *other != choices);
                attempts -= 1;
                choices = simpler.find(|other| fails(other)).unwrap_or(choices);
            }
        }
        if choices == before {
            return choices;
        }
    }
}

#[test]
fn shrinking_keeps_only_what_fails() {
    assert_eq!(shrink(vec![3, 1, 7, 4, 4, 9, 2], 1000, |choices| choices.contains(&9)), [9]);
}
