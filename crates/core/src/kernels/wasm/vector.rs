//! The shared 128-bit operations, in WebAssembly.

use std::arch::wasm32::*;

use crate::kernels::plain::Plain;
use crate::kernels::v128::Vector;

#[derive(Clone, Copy)]
pub struct Simd128(pub(super) v128);

macro_rules! operations {
    ($($name:ident($own:ident $(, $other:ident)*) => $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self $(, Self($other): Self)*) -> Self {
            let $own = self.0;
            Self($result)
        }
    )*};
}

impl Simd128 {
    /// The sum of each two neighbouring 16-bit lanes' products, in 32 bits.
    #[inline(always)]
    pub fn dot16(self, other: Self) -> Self {
        Self(i32x4_dot_i16x8(self.0, other.0))
    }
}

impl Vector for Simd128 {
    operations! {
        and(a, b) => v128_and(a, b);
        pick8(a, places) => u8x16_swizzle(a, places);
        add_pairs8(a) => u16x8_extadd_pairwise_u8x16(a);
        add16(a, b) => i16x8_add(a, b);
        saturating_add16(a, b) => i16x8_add_sat(a, b);
        sub16(a, b) => i16x8_sub(a, b);
        mul16(a, b) => i16x8_mul(a, b);
        rounded_product16(a, b) => i16x8_q15mulr_sat(a, b);
        narrow16(a, b) => u8x16_narrow_i16x8(a, b);
        add32(a, b) => i32x4_add(a, b);
        mul32(a, b) => i32x4_mul(a, b);
        clamp32(a, least, most) => i32x4_min(i32x4_max(a, least), most);
        truncate32(a, b) => i16x8_shuffle::<0, 2, 4, 6, 8, 10, 12, 14>(a, b);
    }

    #[inline(always)]
    fn load<T: Plain>(values: &[T]) -> Self {
        assert!(size_of_val(values) >= 16);
        // SAFETY: the bytes were just counted, and the load needs no alignment.
        Self(unsafe { v128_load(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store<T: Plain>(self, values: &mut [T]) {
        assert!(size_of_val(values) >= 16);
        // SAFETY: as for `load`; and any bits are a valid `T`.
        unsafe { v128_store(values.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn splat16(value: i16) -> Self {
        Self(i16x8_splat(value))
    }

    #[inline(always)]
    fn splat32(value: i32) -> Self {
        Self(i32x4_splat(value))
    }

    #[inline(always)]
    fn widen8(self) -> [Self; 2] {
        [u16x8_extend_low_u8x16(self.0), u16x8_extend_high_u8x16(self.0)].map(Self)
    }

    #[inline(always)]
    fn zip8(self, other: Self) -> [Self; 2] {
        [
            Self(u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(self.0, other.0)),
            Self(u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(
                self.0, other.0,
            )),
        ]
    }

    #[inline(always)]
    fn weigh8<const N: usize>(pixels: &[[u8; N]; 16], [first, second, third]: [u8; 3]) -> [Self; 2] {
        let four = |quarter: usize| {
            // The last load starts early, to stay within the pixels.
            let start = (4 * N * quarter).min(16 * N - 16);
            let mut bytes = Self::load(&pixels.as_flattened()[start..]);
            if N == 3 {
                let early = (4 * N * quarter - start) as u8;
                let spread = u8x16(0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11);
                bytes = bytes.pick8(Self(u8x16_add(spread, u8x16_splat(early))));
            }
            let [even, odd] = bytes.split16();
            let outer = even.dot16(Self::splat32(i32::from(first) | i32::from(third) << 16));
            outer.add32(odd.dot16(Self::splat32(second.into()))).0
        };
        [Self(i16x8_narrow_i32x4(four(0), four(1))), Self(i16x8_narrow_i32x4(four(2), four(3)))]
    }

    #[inline(always)]
    fn shl16(self, bits: i32) -> Self {
        Self(i16x8_shl(self.0, bits as u32))
    }

    #[inline(always)]
    fn shr16(self, bits: i32) -> Self {
        Self(i16x8_shr(self.0, bits as u32))
    }

    #[inline(always)]
    fn zip16(self, other: Self) -> [Self; 2] {
        [
            Self(i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(self.0, other.0)),
            Self(i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(self.0, other.0)),
        ]
    }

    #[inline(always)]
    fn split16(self) -> [Self; 2] {
        [self.and(Self::splat16(0xff)), Self(u16x8_shr(self.0, 8))]
    }

    #[inline(always)]
    fn shr32(self, bits: i32) -> Self {
        Self(i32x4_shr(self.0, bits as u32))
    }
}
