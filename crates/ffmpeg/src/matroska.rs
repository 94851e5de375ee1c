//! The IDs of the Matroska elements that are read or written here.

pub const EBML: u32 = 0x1a45_dfa3;
pub const DOC_TYPE: u32 = 0x4282;
pub const SEGMENT: u32 = 0x1853_8067;
pub const INFO: u32 = 0x1549_a966;
pub const TIMESTAMP_SCALE: u32 = 0x2a_d7b1;
pub const TRACKS: u32 = 0x1654_ae6b;
pub const TRACK_ENTRY: u32 = 0xae;
pub const TRACK_NUMBER: u32 = 0xd7;
pub const TRACK_TYPE: u32 = 0x83;
pub const CODEC_ID: u32 = 0x86;
pub const LANGUAGE: u32 = 0x22_b59c;
pub const VIDEO: u32 = 0xe0;
pub const PIXEL_WIDTH: u32 = 0xb0;
pub const PIXEL_HEIGHT: u32 = 0xba;
/// Left, top, right and bottom.
pub const PIXEL_CROP: [u32; 4] = [0x54cc, 0x54bb, 0x54dd, 0x54aa];
pub const DISPLAY_SIZE: [u32; 2] = [0x54b0, 0x54ba];
pub const UNCOMPRESSED_FOURCC: u32 = 0x2e_b524;
pub const STEREO_MODE: u32 = 0x53b8;
pub const PROJECTION: u32 = 0x7670;
pub const PROJECTION_TYPE: u32 = 0x7671;
pub const PROJECTION_PRIVATE: u32 = 0x7672;
/// Yaw, pitch and roll.
pub const PROJECTION_POSE: [u32; 3] = [0x7673, 0x7674, 0x7675];
pub const CLUSTER: u32 = 0x1f43_b675;
pub const TIMESTAMP: u32 = 0xe7;
pub const SIMPLE_BLOCK: u32 = 0xa3;
