//! The C library libheif, loaded when it is first needed, so that the program builds and runs without it.

#![allow(unsafe_code, reason = "this is the boundary with C")]

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

/// Names the library's file, where the system would not find it.
pub(super) const PATH_VARIABLE: &str = "FACESWARM_LIBHEIF";
#[cfg(all(unix, not(target_os = "macos")))]
const NAMES: &[&str] = &["libheif.so.1"];
#[cfg(target_os = "macos")]
const NAMES: &[&str] = &[
    "libheif.1.dylib",
    "/opt/homebrew/lib/libheif.1.dylib",
    "/opt/local/lib/libheif.1.dylib",
    "/usr/local/lib/libheif.1.dylib",
];
#[cfg(windows)]
const NAMES: &[&str] = &["heif.dll", "libheif.dll"];

const COLORSPACE_RGB: c_int = 1;
const CHROMA_INTERLEAVED_RGB: c_int = 10;
const CHROMA_INTERLEAVED_RGBA: c_int = 11;
const CHANNEL_INTERLEAVED: c_int = 10;
const ERROR_PLUGIN_LOADING: c_int = 11;
const SUBERROR_UNSUPPORTED_CODEC: c_int = 3000;

#[derive(Debug)]
pub(super) enum Failure {
    NoLibrary,
    /// The library is there, but not its part for HEVC or AV1.
    NoCodec,
    Refused(String),
}

/// `struct heif_error`.
#[repr(C)]
struct Status {
    code: c_int,
    subcode: c_int,
    message: *const c_char,
}

impl Status {
    /// To be called while the context that gave it is alive, since that owns the message.
    fn check(self) -> Result<(), Failure> {
        match (self.code, self.subcode) {
            (0, _) => Ok(()),
            (ERROR_PLUGIN_LOADING, _) | (_, SUBERROR_UNSUPPORTED_CODEC) => Err(Failure::NoCodec),
            _ => {
                // SAFETY: libheif documents the message as a C string that is never null.
                let message = unsafe { CStr::from_ptr(self.message) };
                Err(Failure::Refused(message.to_string_lossy().trim().into()))
            }
        }
    }
}

type Pointer = *mut c_void;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case, reason = "the names are the library's")]
        struct Functions {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Functions {
            fn of(library: Library) -> Option<Self> {
                // SAFETY: the types are those of `heif.h`, whose ABI is stable, and the library is kept with them.
                unsafe { Some(Self { $($name: *library.get(stringify!($name).as_bytes()).ok()?,)* _library: library }) }
            }
        }
    };
}

functions! {
    heif_context_alloc() -> Pointer;
    heif_context_free(Pointer);
    heif_context_read_from_memory_without_copy(Pointer, *const u8, usize, *const c_void) -> Status;
    heif_context_get_primary_image_ID(Pointer, *mut u32) -> Status;
    heif_context_get_number_of_top_level_images(Pointer) -> c_int;
    heif_context_get_list_of_top_level_image_IDs(Pointer, *mut u32, c_int) -> c_int;
    heif_context_get_image_handle(Pointer, u32, *mut Pointer) -> Status;
    heif_image_handle_get_width(Pointer) -> c_int;
    heif_image_handle_get_height(Pointer) -> c_int;
    heif_image_handle_get_list_of_metadata_block_IDs(Pointer, *const c_char, *mut u32, c_int) -> c_int;
    heif_image_handle_get_metadata_size(Pointer, u32) -> usize;
    heif_image_handle_get_metadata(Pointer, u32, *mut u8) -> Status;
    heif_image_handle_release(Pointer);
    heif_decode_image(Pointer, *mut Pointer, c_int, c_int, *const c_void) -> Status;
    heif_image_get_width(Pointer, c_int) -> c_int;
    heif_image_get_height(Pointer, c_int) -> c_int;
    heif_image_get_plane_readonly(Pointer, c_int, *mut c_int) -> *const u8;
    heif_image_release(Pointer);
}

static FUNCTIONS: LazyLock<Option<Functions>> = LazyLock::new(|| {
    let names = std::env::var_os(PATH_VARIABLE)
        .filter(|path| !path.is_empty())
        .map_or_else(|| NAMES.iter().map(OsString::from).collect(), |path| vec![path]);
    // SAFETY: loading libheif runs only its own set-up. `heif_init` loads its codecs in the versions that
    // have it, takes null for no options, and is called once, before anything else.
    unsafe {
        let library = names.iter().find_map(|name| Library::new(name).ok())?;
        if let Ok(init) = library.get::<unsafe extern "C" fn(Pointer) -> Status>(b"heif_init") {
            init(null_mut());
        }
        Functions::of(library)
    }
});

/// An object of libheif's, and the function that frees it.
struct Owned(Pointer, unsafe extern "C" fn(Pointer));

// SAFETY: libheif's objects are tied to no thread, and this one has one owner.
unsafe impl Send for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the pointer came from libheif with this function, and is not used again.
            unsafe { (self.1)(self.0) }
        }
    }
}

/// A parsed file.
pub(super) struct Container {
    call: &'static Functions,
    context: Owned,
    /// The context reads from these, so they are dropped after it.
    bytes: Vec<u8>,
}

impl Container {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Failure> {
        let call = FUNCTIONS.as_ref().ok_or(Failure::NoLibrary)?;
        // SAFETY: the context is new, the bytes outlive it and never move, and null means no options.
        unsafe {
            let file =
                Self { call, context: Owned((call.heif_context_alloc)(), call.heif_context_free), bytes };
            (call.heif_context_read_from_memory_without_copy)(
                file.context.0,
                file.bytes.as_ptr(),
                file.bytes.len(),
                null(),
            )
            .check()?;
            Ok(file)
        }
    }

    /// The primary picture first. Thumbnails, tiles and depth maps are not among them.
    pub fn picture_ids(&self) -> Result<Vec<u32>, Failure> {
        let (call, context, mut primary) = (self.call, self.context.0, 0);
        // SAFETY: the context is alive, and the list has room for the `count` ids that may be written.
        let mut ids = unsafe {
            (call.heif_context_get_primary_image_ID)(context, &mut primary).check()?;
            let count = (call.heif_context_get_number_of_top_level_images)(context).max(0);
            let mut ids = vec![primary; count as usize];
            (call.heif_context_get_list_of_top_level_image_IDs)(context, ids.as_mut_ptr(), count);
            ids
        };
        ids.retain(|&id| id != primary);
        ids.insert(0, primary);
        Ok(ids)
    }

    /// The width and height that the file states.
    pub fn size(&self, id: u32) -> Result<[usize; 2], Failure> {
        let (call, handle) = (self.call, self.handle(id)?);
        // SAFETY: the handle is alive.
        let sides = unsafe {
            [(call.heif_image_handle_get_width)(handle.0), (call.heif_image_handle_get_height)(handle.0)]
        };
        Ok(sides.map(|side| side.max(0) as usize))
    }

    /// Its width, height and RGB or RGBA bytes, cropped, turned and mirrored as the file says.
    pub fn decode(&self, id: u32, with_alpha: bool) -> Result<(u32, u32, Vec<u8>), Failure> {
        let (chroma, channels) =
            if with_alpha { (CHROMA_INTERLEAVED_RGBA, 4) } else { (CHROMA_INTERLEAVED_RGB, 3) };
        let (call, handle) = (self.call, self.handle(id)?);
        let (mut image, mut stride) = (Owned(null_mut(), call.heif_image_release), 0);
        // SAFETY: the handle is alive, null means no options, and the image is used only if it was made.
        let (width, height, plane) = unsafe {
            (call.heif_decode_image)(handle.0, &mut image.0, COLORSPACE_RGB, chroma, null()).check()?;
            (
                (call.heif_image_get_width)(image.0, CHANNEL_INTERLEAVED),
                (call.heif_image_get_height)(image.0, CHANNEL_INTERLEAVED),
                (call.heif_image_get_plane_readonly)(image.0, CHANNEL_INTERLEAVED, &mut stride),
            )
        };
        if plane.is_null() || width <= 0 || height <= 0 || stride / channels < width {
            return Err(Failure::Refused("it decodes to no RGB pixels".into()));
        }
        let (row_bytes, stride) = ((channels * width) as usize, stride as usize);
        let mut rgb = Vec::with_capacity(row_bytes * height as usize);
        for y in 0..height as usize {
            // SAFETY: the plane has `height` rows, `stride` apart, and a row is no longer than that.
            rgb.extend_from_slice(unsafe { std::slice::from_raw_parts(plane.add(y * stride), row_bytes) });
        }
        Ok((width as u32, height as u32, rgb))
    }

    /// The picture's first block of this `kind`: `Exif`, which starts with the offset of its TIFF header, or `mime`.
    pub fn metadata(&self, id: u32, kind: &CStr) -> Option<Vec<u8>> {
        let (call, handle, mut block) = (self.call, self.handle(id).ok()?, 0);
        // SAFETY: the handle is alive, there is room for the one id asked for, and the buffer is of the
        // block's own size.
        unsafe {
            if (call.heif_image_handle_get_list_of_metadata_block_IDs)(handle.0, kind.as_ptr(), &mut block, 1)
                < 1
            {
                return None;
            }
            let mut bytes = vec![0; (call.heif_image_handle_get_metadata_size)(handle.0, block)];
            (call.heif_image_handle_get_metadata)(handle.0, block, bytes.as_mut_ptr()).check().ok()?;
            Some(bytes)
        }
    }

    fn handle(&self, id: u32) -> Result<Owned, Failure> {
        let mut handle = Owned(null_mut(), self.call.heif_image_handle_release);
        // SAFETY: the context is alive, and an unknown id is an error.
        unsafe { (self.call.heif_context_get_image_handle)(self.context.0, id, &mut handle.0) }.check()?;
        Ok(handle)
    }
}
