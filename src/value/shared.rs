//! A reference-counted slice of values in one allocation, behind one word.
//!
//! `Arc<[Value]>` is two words and always writes its count. Workers that bump the count of the same
//! constant fight over its cache line, so an allocation here can be *frozen*: it then lives for ever
//! and its count is only read.
//!
//! Safety: `pointer` addresses a `Header` followed by `len` initialised values. Below `FROZEN`, `count`
//! is the number of handles, with the orderings of `Arc`. Freezing, like an overflow, only leaks.

use super::Value;
use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

const FROZEN: u32 = 1 << 31;

#[repr(C)]
struct Header<Extra> {
    count: AtomicU32,
    len: u32,
    /// Zero until it is first asked for.
    hash: AtomicU64,
    extra: Extra,
}

pub(super) struct Shared<Extra> {
    pointer: NonNull<Header<Extra>>,
}

// SAFETY: as for `Arc`; the contents change only through atomics.
unsafe impl<Extra: Send + Sync> Send for Shared<Extra> {}
unsafe impl<Extra: Send + Sync> Sync for Shared<Extra> {}

impl<Extra> Shared<Extra> {
    fn layout(len: usize) -> Layout {
        const { assert!(align_of::<Header<Extra>>() == align_of::<Value>()) };
        Layout::from_size_align(size_of::<Header<Extra>>() + len * size_of::<Value>(), align_of::<Value>())
            .expect("a 32-bit length fits")
    }

    /// Takes the first `len` of `values`, which must have that many.
    #[inline]
    pub fn new(extra: Extra, len: usize, values: impl Iterator<Item = Value>) -> Self {
        let short_len = u32::try_from(len).expect("collections are limited to far fewer elements");
        let layout = Self::layout(len);
        // SAFETY: the layout is not empty and has room for all that is written. No handle exists
        // until every value is there, so a panic leaks.
        unsafe {
            let pointer = NonNull::new(alloc::alloc(layout).cast::<Header<Extra>>())
                .unwrap_or_else(|| alloc::handle_alloc_error(layout));
            pointer.write(Header { count: AtomicU32::new(1), len: short_len, hash: AtomicU64::new(0), extra });
            let first = pointer.add(1).cast::<Value>();
            let written = values.take(len).fold(0, |index, value| {
                first.add(index).write(value);
                index + 1
            });
            assert_eq!(written, len);
            Shared { pointer }
        }
    }

    #[inline]
    fn header(&self) -> &Header<Extra> {
        // SAFETY: this handle keeps the allocation alive.
        unsafe { self.pointer.as_ref() }
    }

    #[inline]
    fn slice(&self) -> NonNull<[Value]> {
        // SAFETY: the values start right after the header, inside the allocation or at its end.
        NonNull::slice_from_raw_parts(unsafe { self.pointer.add(1) }.cast(), self.header().len as usize)
    }

    #[inline]
    pub fn extra(&self) -> &Extra {
        &self.header().extra
    }

    #[inline]
    pub fn values(&self) -> &[Value] {
        // SAFETY: the values are initialised, and never change.
        unsafe { self.slice().as_ref() }
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.pointer == other.pointer
    }

    #[inline]
    pub fn hash(&self, compute: impl FnOnce() -> u64) -> u64 {
        let mut hash = self.header().hash.load(Ordering::Relaxed);
        if hash == 0 {
            hash = compute();
            self.header().hash.store(hash, Ordering::Relaxed);
        }
        hash
    }

    pub fn is_unique(&self) -> bool {
        self.header().count.load(Ordering::Relaxed) == 1
    }

    /// Returns whether it was not frozen before.
    pub fn freeze(&self) -> bool {
        // Halfway up the frozen range, so that clones and drops already under way cannot leave it.
        !self.is_frozen() && self.header().count.swap(FROZEN + FROZEN / 2, Ordering::Relaxed) < FROZEN
    }

    #[inline]
    fn is_frozen(&self) -> bool {
        self.header().count.load(Ordering::Relaxed) >= FROZEN
    }

    #[inline(never)]
    fn free(&mut self) {
        let (values, layout) = (self.slice(), Self::layout(self.values().len()));
        // SAFETY: only `drop` calls this, on the last handle.
        unsafe {
            values.drop_in_place();
            self.pointer.drop_in_place();
            alloc::dealloc(self.pointer.as_ptr().cast(), layout);
        }
    }
}

impl<Extra> Clone for Shared<Extra> {
    #[inline]
    fn clone(&self) -> Self {
        if !self.is_frozen() {
            self.header().count.fetch_add(1, Ordering::Relaxed);
        }
        Shared { pointer: self.pointer }
    }
}

impl<Extra> Drop for Shared<Extra> {
    #[inline]
    fn drop(&mut self) {
        let count = &self.header().count;
        let seen = count.load(Ordering::Acquire);
        if seen == 1 || (seen < FROZEN && count.fetch_sub(1, Ordering::AcqRel) == 1) {
            self.free();
        }
    }
}
