//! The set of fingerprints met so far: one writer, any number of readers, no locks.
//!
//! A reader may miss the latest entries, which only costs it some wasted work, but never finds one that is not there.

use memmap2::MmapMut;
use std::hint::select_unpredictable;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

/// The shards have different sizes, so they double at different times, and the memory in use grows smoothly:
/// about 15.5 bytes an entry.
const SHARDS: usize = 8;
const MAX_LOAD_PERCENT: usize = 75;
/// The entries of one cache line.
const BUCKET: usize = 8;
const EMPTY: u64 = 0;

/// An open-addressing table whose buckets fill from the front, and overflow into the next:
/// `capacity` entries, then as many state numbers if they are kept.
struct Shard {
    memory: memmap2::MmapRaw,
    capacity: usize,
    numbered: bool,
}

impl Shard {
    fn new(capacity: usize, numbered: bool) -> io::Result<Shard> {
        let memory = MmapMut::map_anon(Shard::bytes(capacity, numbered))?;
        // Nearly every probe would otherwise miss the TLB as well as the cache. It is only advice.
        #[cfg(target_os = "linux")]
        memory.advise(memmap2::Advice::HugePage).ok();
        Ok(Shard { memory: memory.into(), capacity, numbered })
    }

    fn bytes(capacity: usize, numbered: bool) -> usize {
        capacity * if numbered { 12 } else { 8 }
    }

    #[inline]
    fn entries(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, zeroed, long enough, and only ever accessed atomically.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().cast(), self.capacity) }
    }

    #[inline]
    fn numbers(&self) -> &[AtomicU32] {
        let count = if self.numbered { self.capacity } else { 0 };
        // SAFETY: as for `entries`, which these follow.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(8 * self.capacity).cast(), count) }
    }

    /// Grows with the entry, so that doubling a shard reads and writes memory in order.
    #[inline]
    fn home(&self, entry: u64) -> usize {
        ((u128::from(entry << SHARDS.ilog2()) * (self.capacity / BUCKET) as u128) >> 64) as usize
    }

    /// Whether `entry` is there, and where it is or would go. The only branch is for a full bucket, which is rare.
    #[inline(always)]
    fn search(&self, entry: u64) -> (bool, usize) {
        let (buckets, _) = self.entries().as_chunks::<BUCKET>();
        let mut bucket = self.home(entry);
        loop {
            let (mut place, mut is_there) = (BUCKET, false);
            for (index, found) in buckets[bucket].iter().enumerate().rev() {
                let found = found.load(Ordering::Acquire);
                place = select_unpredictable((found == entry) | (found == EMPTY), index, place);
                is_there |= found == entry;
            }
            if place < BUCKET {
                return (is_there, bucket * BUCKET + place);
            }
            bucket = if bucket + 1 == buckets.len() { 0 } else { bucket + 1 };
        }
    }

    #[inline]
    fn number(&self, slot: usize) -> u32 {
        self.numbers().get(slot).map_or(0, |number| number.load(Ordering::Relaxed))
    }

    #[inline]
    fn put(&self, slot: usize, entry: u64, number: u32) {
        if let Some(place) = self.numbers().get(slot) {
            place.store(number, Ordering::Relaxed);
        }
        self.entries()[slot].store(entry, Ordering::Release);
    }

    fn doubled(&self) -> io::Result<Shard> {
        let larger = Shard::new(2 * self.capacity, self.numbered)?;
        // Counting finds the free places faster than searching does.
        let mut fills = vec![0u8; larger.capacity / BUCKET];
        for (slot, entry) in self.entries().iter().enumerate() {
            let entry = entry.load(Ordering::Relaxed);
            if entry != EMPTY {
                let mut bucket = larger.home(entry);
                while usize::from(fills[bucket]) == BUCKET {
                    bucket = (bucket + 1) % fills.len();
                }
                larger.put(bucket * BUCKET + usize::from(fills[bucket]), entry, self.number(slot));
                fills[bucket] += 1;
            }
        }
        Ok(larger)
    }
}

/// The least of several fingerprints tends to be small; an odd factor spreads it without losing anything.
#[inline]
pub fn spread(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15).max(EMPTY + 1)
}

#[inline]
fn shard_of(entry: u64) -> usize {
    (entry >> (64 - SHARDS.ilog2())) as usize
}

/// Read access. It goes on showing new entries until a shard doubles.
#[derive(Clone)]
pub struct Snapshot(Arc<[Arc<Shard>; SHARDS]>);

impl Snapshot {
    /// The number of the state with this key, or zero for any known state if numbers are not kept.
    #[inline(always)]
    pub fn find(&self, key: u64) -> Option<u32> {
        let entry = spread(key);
        let shard = &self.0[shard_of(entry)];
        let (is_there, slot) = shard.search(entry);
        is_there.then_some(shard.number(slot))
    }

    /// Starts fetching what a lookup of `key` will read.
    #[inline]
    pub fn prefetch(&self, key: u64) {
        let entry = spread(key);
        let shard = &self.0[shard_of(entry)];
        let address = shard.entries().as_ptr().wrapping_add(BUCKET * shard.home(entry));
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch has no effect that a program can see, whatever the address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = address;
    }
}

/// How many lookups ahead to prefetch: about as many misses as a core keeps in flight.
pub const PREFETCH_DISTANCE: usize = 24;

pub struct Seen {
    shards: Snapshot,
    /// How many more entries each shard takes before it doubles.
    room: [usize; SHARDS],
}

impl Seen {
    pub fn new(numbered: bool) -> io::Result<Seen> {
        let shards = (0..SHARDS).map(|index| Shard::new(32 * (SHARDS + index), numbered).map(Arc::new));
        let shards: Vec<_> = shards.collect::<io::Result<_>>()?;
        let room = std::array::from_fn(|index| shards[index].capacity * MAX_LOAD_PERCENT / 100);
        Ok(Seen { shards: Snapshot(Arc::new(std::array::from_fn(|index| shards[index].clone()))), room })
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.shards
    }

    /// Adds a state, or returns what [`Snapshot::find`] does if it is known. `reserve` may refuse a number of bytes.
    #[inline]
    pub fn insert(
        &mut self,
        key: u64,
        number: u32,
        reserve: &mut dyn FnMut(usize) -> io::Result<()>,
    ) -> io::Result<Option<u32>> {
        let entry = spread(key);
        let index = shard_of(entry);
        let shard = &self.shards.0[index];
        match shard.search(entry) {
            (true, slot) => return Ok(Some(shard.number(slot))),
            (false, free) => shard.put(free, entry, number),
        }
        self.room[index] = self.room[index].saturating_sub(1);
        if self.room[index] == 0 {
            self.double(index, reserve)?;
        }
        Ok(None)
    }

    #[cold]
    fn double(&mut self, index: usize, reserve: &mut dyn FnMut(usize) -> io::Result<()>) -> io::Result<()> {
        let shard = &self.shards.0[index];
        reserve(Shard::bytes(2 * shard.capacity, shard.numbered))?;
        self.room[index] = shard.capacity * MAX_LOAD_PERCENT / 100;
        let larger = Arc::new(shard.doubled()?);
        Arc::make_mut(&mut self.shards.0)[index] = larger;
        Ok(())
    }
}
