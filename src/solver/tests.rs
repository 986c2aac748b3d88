use super::*;
use std::sync::atomic::{AtomicBool, Ordering};

const KINDS: [Kind; 3] = [Kind::Cadical, Kind::Z3Finite, Kind::Z3Linear];

fn with_solver(kind: Kind, stop: Stop, test: impl FnOnce(Solver) + Send) {
    kind.run(stop, || test(Solver::new(kind, Workload::FewHard, Terms::default(), stop)));
}

#[test]
fn random_circuits_agree_with_their_truth_tables() {
    for (kind, seed) in itertools::iproduct!(KINDS, 0..12) {
        with_solver(kind, &|| false, |mut solver| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut bits: Vec<Bit> = (0..5).map(|_| solver.fresh_bit()).collect();
            for _ in 0..60 {
                let mut pick = || bits[random.usize(..bits.len())].negated_if(random.bool());
                let (a, b, c) = (pick(), pick(), pick());
                bits.push(match random.u8(..4) {
                    0 => solver.terms.xor(a, b),
                    1 => solver.terms.ite(a, b, c),
                    _ => solver.terms.and(a, b),
                });
                let asked = [bits[bits.len() - 1].negated_if(random.bool()), c];
                let satisfies =
                    |values: &Valuation| asked.iter().all(|&bit| values.bit(bit)) && (values.bit(!a) || values.bit(b));
                let row = |row: u32| {
                    let leaf = |leaf| matches!(leaf, Leaf::Input(index) if row >> index & 1 == 1);
                    solver.terms.evaluate(leaf, |_| BigInt::ZERO)
                };
                let expected = (0..32).any(|index| satisfies(&row(index)));
                assert_eq!(solver.solve_with_clause(&[!a, b], &asked), Ok(expected), "{kind:?}, seed {seed}");
                assert!(!expected || satisfies(&solver.valuation()), "{kind:?}, seed {seed}");
            }
        });
    }
}

#[test]
fn a_core_leaves_out_unrelated_assumptions() {
    for kind in KINDS {
        with_solver(kind, &|| false, |mut solver| {
            let [a, b, c] = [(); 3].map(|()| solver.fresh_bit());
            solver.add_clause(&[!a, c]);
            assert_eq!(solver.solve(&[a, b, !c]), Ok(false));
            assert_eq!([a, b, !c].map(|bit| solver.in_core(bit)), [true, false, true], "{kind:?}");
        });
    }
}

#[test]
fn integers_may_exceed_64_bits() {
    with_solver(Kind::Z3Linear, &|| false, |mut solver| {
        let x = solver.fresh_int();
        let (least, thousand) = (solver.terms.constant(i64::MIN), solver.terms.constant(1000));
        let product = solver.terms.arithmetic(Arithmetic::Mul, least, thousand);
        let equal = solver.terms.equal(x, product);
        assert_eq!(solver.solve(&[equal]), Ok(true));
        assert_eq!(solver.integer(x), BigInt::from(i64::MIN) * 1000);
    });
}

#[test]
fn a_hopeless_query_ends_at_its_effort_or_a_stop() {
    for kind in KINDS {
        let stopped = AtomicBool::new(false);
        with_solver(kind, &|| stopped.load(Ordering::Relaxed), |mut solver| {
            let pigeons: Vec<Vec<Bit>> = (0..25).map(|_| (0..24).map(|_| solver.fresh_bit()).collect()).collect();
            pigeons.iter().for_each(|holes| solver.add_clause(holes));
            for hole in 0..24 {
                let inside: Vec<Bit> = pigeons.iter().map(|holes| holes[hole]).collect();
                let (_, unshared) = solver.terms.any_and_at_most_one(&inside);
                solver.assert(unshared);
            }
            solver.effort = Some(10);
            assert_eq!(solver.solve(&[Bit::TRUE]), Err(Halt::OutOfEffort), "{kind:?}");
            solver.effort = None;
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    std::thread::sleep(std::time::Duration::from_millis(50));
                    stopped.store(true, Ordering::Relaxed);
                });
                assert_eq!(solver.solve(&[Bit::TRUE]), Err(Halt::Stopped), "{kind:?}");
            });
        });
    }
}
