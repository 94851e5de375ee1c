//! What each kind of destination does with frames.

use anyhow::Result;

pub(super) trait VideoOutput: Send {
    /// One frame, as `0x00RRGGBB`.
    fn write(&mut self, pixels: &[u32]) -> Result<()>;

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
