//! What each kind of destination does with frames.

use anyhow::Result;

pub(super) trait VideoOutput: Send {
    /// One frame, as `0x00RRGGBB`.
    fn write(&mut self, pixels: &[u32]) -> Result<()>;

    /// The last frame again. Time spent here makes a camera drop frames, which then need more repeats.
    fn repeat(&mut self, pixels: &[u32]) -> Result<()> {
        self.write(pixels)
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
