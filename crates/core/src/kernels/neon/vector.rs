//! The shared 128-bit operations, in NEON.

use std::arch::aarch64::*;

use crate::kernels::plain::Plain;
use crate::kernels::v128::Vector;

#[derive(Clone, Copy)]
pub struct Neon(uint8x16_t);

/// Between a [`Neon`] and the types of the intrinsics, which are the same bits.
macro_rules! conversions {
    ($($type:ty),*) => {$(
        impl From<$type> for Neon {
            #[inline(always)]
            fn from(vector: $type) -> Self {
                // SAFETY: both are any 128 bits.
                unsafe { std::mem::transmute::<$type, Self>(vector) }
            }
        }

        impl From<Neon> for $type {
            #[inline(always)]
            fn from(vector: Neon) -> Self {
                // SAFETY: both are any 128 bits.
                unsafe { std::mem::transmute::<Neon, Self>(vector) }
            }
        }
    )*};
}
conversions!(uint8x16_t, int8x16_t, uint16x8_t, int16x8_t, int32x4_t);

/// Evaluates intrinsics that touch no memory, to a [`Neon`].
macro_rules! neon {
    ($intrinsics:expr) => {
        // SAFETY: the target has NEON.
        Neon::from(unsafe { $intrinsics })
    };
}
pub(super) use neon;

macro_rules! operations {
    ($($name:ident($own:ident $(, $other:ident)*) => $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)*) -> Self {
            let $own = self;
            neon!($result)
        }
    )*};
}

impl Vector for Neon {
    operations! {
        and(a, b) => vandq_u8(a.into(), b.into());
        pick8(a, places) => vqtbl1q_u8(a.into(), places.into());
        add_pairs8(a) => vpaddlq_u8(a.into());
        add16(a, b) => vaddq_s16(a.into(), b.into());
        saturating_add16(a, b) => vqaddq_s16(a.into(), b.into());
        sub16(a, b) => vsubq_s16(a.into(), b.into());
        mul16(a, b) => vmulq_s16(a.into(), b.into());
        rounded_product16(a, b) => vqrdmulhq_s16(a.into(), b.into());
        narrow16(a, b) => vqmovun_high_s16(vqmovun_s16(a.into()), b.into());
        add32(a, b) => vaddq_s32(a.into(), b.into());
        mul32(a, b) => vmulq_s32(a.into(), b.into());
        clamp32(a, least, most) => vminq_s32(vmaxq_s32(a.into(), least.into()), most.into());
        truncate32(a, b) => vuzp1q_s16(a.into(), b.into());
    }

    #[inline(always)]
    fn load<T: Plain>(values: &[T]) -> Self {
        assert!(size_of_val(values) >= 16);
        // SAFETY: the bytes were just counted, and the load needs no alignment.
        Self(unsafe { vld1q_u8(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store<T: Plain>(self, values: &mut [T]) {
        assert!(size_of_val(values) >= 16);
        // SAFETY: as for `load`; and any bits are a valid `T`.
        unsafe { vst1q_u8(values.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn splat16(value: i16) -> Self {
        neon!(vdupq_n_s16(value))
    }

    #[inline(always)]
    fn splat32(value: i32) -> Self {
        neon!(vdupq_n_s32(value))
    }

    #[inline(always)]
    fn widen8(self) -> [Self; 2] {
        [neon!(vmovl_u8(vget_low_u8(self.0))), neon!(vmovl_high_u8(self.0))]
    }

    #[inline(always)]
    fn zip8(self, other: Self) -> [Self; 2] {
        [neon!(vzip1q_u8(self.0, other.0)), neon!(vzip2q_u8(self.0, other.0))]
    }

    #[inline(always)]
    fn weigh8<const N: usize>(pixels: &[[u8; N]; 16], weights: [u8; 3]) -> [Self; 2] {
        const { assert!(N == 3 || N == 4) };
        // SAFETY: the target has NEON, and each load is of 16 pixels of its own size.
        let planes = unsafe {
            if N == 3 {
                let planes = vld3q_u8(pixels.as_ptr().cast());
                [planes.0, planes.1, planes.2]
            } else {
                let planes = vld4q_u8(pixels.as_ptr().cast());
                [planes.0, planes.1, planes.2]
            }
        };
        planes.into_iter().zip(weights).fold([Self::splat16(0); 2], |[low, high], (plane, weight)| {
            [
                neon!(vmlal_u8(low.into(), vget_low_u8(plane), vdup_n_u8(weight))),
                neon!(vmlal_high_u8(high.into(), plane, vdupq_n_u8(weight))),
            ]
        })
    }

    #[inline(always)]
    fn shl16(self, bits: i32) -> Self {
        neon!(vshlq_s16(self.into(), vdupq_n_s16(bits as i16)))
    }

    #[inline(always)]
    fn shr16(self, bits: i32) -> Self {
        self.shl16(-bits)
    }

    #[inline(always)]
    fn zip16(self, other: Self) -> [Self; 2] {
        [neon!(vzip1q_s16(self.into(), other.into())), neon!(vzip2q_s16(self.into(), other.into()))]
    }

    #[inline(always)]
    fn split16(self) -> [Self; 2] {
        [self.and(Self::splat16(0xff)), neon!(vshrq_n_u16::<8>(self.into()))]
    }

    #[inline(always)]
    fn rounded_narrow16<const BITS: i32>(self, other: Self) -> Self {
        neon!(vqrshrun_high_n_s16::<BITS>(vqrshrun_n_s16::<BITS>(self.into()), other.into()))
    }

    #[inline(always)]
    fn shr32(self, bits: i32) -> Self {
        neon!(vshlq_s32(self.into(), vdupq_n_s32(-bits)))
    }
}
