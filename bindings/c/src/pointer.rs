//! C's pointers as references. A single value arrives as an `Option` of a reference, which is laid out as a pointer.

use std::alloc::Layout;
use std::mem::MaybeUninit;

use crate::status::faceswarm_status::FACESWARM_BAD_ARGUMENT;
use crate::status::{Failure, guard};

/// Where a result goes. What it holds beforehand may be anything.
type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub fn given<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure(FACESWARM_BAD_ARGUMENT, format!("{name} is NULL")))
}

/// Sets a result to what a failed call leaves in it.
pub fn cleared<'a, T: Default>(out: Out<'a, T>, name: &str) -> Result<&'a mut T, Failure> {
    Ok(given(out, name)?.write(T::default()))
}

/// Hands a new object over to C, or NULL if it cannot be made.
pub fn create<T>(
    out: Out<'_, *mut T>,
    name: &str,
    make: impl FnOnce() -> Result<T, Failure>,
) -> Result<(), Failure> {
    let out = cleared(out, name)?;
    *out = Box::into_raw(Box::new(make()?));
    Ok(())
}

pub fn free<T>(object: Option<Box<T>>) {
    guard(|| {
        drop(object);
        Ok(())
    });
}

/// # Safety
/// `data` is null, or points to `size` bytes that stay unchanged for `'a`.
pub unsafe fn bytes<'a>(data: *const u8, size: usize, name: &str) -> Result<&'a [u8], Failure> {
    check_array(data, size, name, "bytes")?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts(data, size) })
}

/// # Safety
/// `data` is null, or points to `size` bytes that nothing else uses for `'a`.
pub unsafe fn bytes_mut<'a>(data: *mut u8, size: usize, name: &str) -> Result<&'a mut [u8], Failure> {
    check_array(data, size, name, "bytes")?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(data, size) })
}

/// Refuses what no slice can be.
pub fn check_array<T>(data: *const T, count: usize, name: &str, unit: &str) -> Result<(), Failure> {
    given((!data.is_null()).then_some(()), name)?;
    if Layout::array::<T>(count).is_err() {
        return Err(Failure(FACESWARM_BAD_ARGUMENT, format!("{name} cannot have {count} {unit}")));
    }
    Ok(())
}
