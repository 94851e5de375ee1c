//! What NEON and WebAssembly's SIMD have in common.

use crate::kernels::plain::Plain;

/// 128 bits. The number in a method's name is the width of the lanes that it takes, which are signed if wider than
/// a byte. Arithmetic wraps unless the name says otherwise.
pub trait Vector: Copy {
    /// The first 16 bytes of `values`.
    fn load<T: Plain>(values: &[T]) -> Self;
    fn store<T: Plain>(self, values: &mut [T]);
    fn splat16(value: i16) -> Self;
    fn splat32(value: i32) -> Self;
    fn and(self, other: Self) -> Self;

    /// The bytes that `places` name, and zero for a place past the last.
    fn pick8(self, places: Self) -> Self;
    /// The first eight bytes and the last eight, in 16 bits.
    fn widen8(self) -> [Self; 2];
    /// Each two neighbours' sum, in 16 bits.
    fn add_pairs8(self) -> Self;
    /// Lanes from each in turn.
    fn zip8(self, other: Self) -> [Self; 2];
    /// For each of 16 pixels, the sum of its first three bytes by their weights, in 16 bits.
    fn weigh8<const N: usize>(pixels: &[[u8; N]; 16], weights: [u8; 3]) -> [Self; 2];

    fn add16(self, other: Self) -> Self;
    fn saturating_add16(self, other: Self) -> Self;
    fn sub16(self, other: Self) -> Self;
    fn mul16(self, other: Self) -> Self;
    /// `patch::rounded_product`, where `other` is not negative.
    fn rounded_product16(self, other: Self) -> Self;
    fn shl16(self, bits: i32) -> Self;
    fn shr16(self, bits: i32) -> Self;
    fn zip16(self, other: Self) -> [Self; 2];
    /// The low byte of each lane, and the high one.
    fn split16(self) -> [Self; 2];
    /// The nearest bytes to the lanes of both.
    fn narrow16(self, other: Self) -> Self;
    /// The same after a rounding shift, of lanes that are not negative and that it cannot overflow.
    #[inline(always)]
    fn rounded_narrow16<const BITS: i32>(self, other: Self) -> Self {
        let half = Self::splat16(1 << (BITS - 1));
        self.add16(half).shr16(BITS).narrow16(other.add16(half).shr16(BITS))
    }

    fn add32(self, other: Self) -> Self;
    fn mul32(self, other: Self) -> Self;
    fn clamp32(self, least: Self, most: Self) -> Self;
    fn shr32(self, bits: i32) -> Self;
    /// The low halves of the lanes of both.
    fn truncate32(self, other: Self) -> Self;

    #[inline(always)]
    fn lanes32(self) -> [i32; 4] {
        let mut lanes = [0; 4];
        self.store(&mut lanes);
        lanes
    }

    #[inline(always)]
    fn total32(self) -> i32 {
        self.lanes32().into_iter().fold(0, i32::wrapping_add)
    }
}
