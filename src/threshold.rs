//! Sizes at which one way of doing something gives way to another with the same result.

/// Random specs are too small to cross the `usual` size, so the feature `tiny-thresholds` brings it within their reach.
pub const fn threshold<T: Copy>(usual: T, tiny: T) -> T {
    if cfg!(feature = "tiny-thresholds") { tiny } else { usual }
}
