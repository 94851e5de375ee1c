//! The types that a vector may be loaded from and stored to.

/// Integers and arrays of them, for which every bit pattern is a value.
pub trait Plain: Copy {}
impl Plain for u8 {}
impl Plain for i8 {}
impl Plain for u16 {}
impl Plain for i16 {}
impl Plain for u32 {}
impl Plain for i32 {}
impl<T: Plain, const N: usize> Plain for [T; N] {}
