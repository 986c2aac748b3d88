//! A state whose variables are being assigned.
//!
//! The assigned variables are a sparse set (Briggs and Torczon, 1993), so that going back to a choice
//! only resets a length. Old values stay in place, and a variable that keeps its value costs no copy.

use crate::model::VarId;
use crate::value::Value;
use std::cell::{Cell, Ref, RefCell};

pub(super) struct Draft<'a> {
    /// The variables of an instance that are free here, under its ENABLED.
    pub own: &'a [VarId],
    cells: Cells,
    assigned: Cell<u32>,
}

/// The storage of a draft, which the next one reuses.
pub(super) struct Cells {
    values: RefCell<Box<[Value]>>,
    /// When each variable was last assigned, and which variable was assigned when.
    turn_of: Box<[Cell<u32>]>,
    assigned_at: Box<[Cell<u32>]>,
}

impl Cells {
    pub fn new(variables: usize) -> Cells {
        let zeros = || vec![Cell::new(0); variables].into();
        Cells {
            values: RefCell::new(vec![Value::Bool(false); variables].into()),
            turn_of: zeros(),
            assigned_at: zeros(),
        }
    }
}

impl<'a> Draft<'a> {
    pub fn new(cells: Cells, own: &'a [VarId]) -> Self {
        Draft { own, cells, assigned: Cell::new(0) }
    }

    pub fn into_cells(self) -> Cells {
        self.cells
    }

    /// The number of assigned variables.
    #[inline]
    pub fn mark(&self) -> u32 {
        self.assigned.get()
    }

    #[inline]
    pub fn undo_to(&self, mark: u32) {
        self.assigned.set(mark);
    }

    #[inline]
    pub fn has(&self, variable: usize) -> bool {
        let turn = self.cells.turn_of[variable].get();
        turn < self.mark() && self.cells.assigned_at[turn as usize].get() as usize == variable
    }

    pub fn get(&self, variable: usize) -> Option<Value> {
        self.has(variable).then(|| self.values()[variable].clone())
    }

    /// Meaningful for the assigned variables only.
    pub fn values(&self) -> Ref<'_, Box<[Value]>> {
        self.cells.values.borrow()
    }

    #[inline]
    pub fn assign(&self, variable: usize, value: Value) {
        self.cells.values.borrow_mut()[variable] = value;
        self.note(variable);
    }

    #[inline]
    pub fn assign_copy(&self, variable: usize, value: &Value) {
        let cell = &mut self.cells.values.borrow_mut()[variable];
        if !cell.is(value) {
            *cell = value.clone();
        }
        self.note(variable);
    }

    #[inline]
    fn note(&self, variable: usize) {
        let turn = self.assigned.replace(self.mark() + 1);
        self.cells.turn_of[variable].set(turn);
        self.cells.assigned_at[turn as usize].set(variable as u32);
    }
}
