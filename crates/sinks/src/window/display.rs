//! Whether a window can be opened here, and what must be done first.

pub(super) const USES_X11: bool = cfg!(all(unix, not(target_os = "macos")));

/// Whether there is any sign of a display. Opening the window may still fail.
pub fn has_display() -> bool {
    !USES_X11 || std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty())
}

/// minifb crashes if `XMODIFIERS` names an input method that is not running. We take no text, so the
/// program starts itself again without one; changing the variable in place would be unsafe.
/// Call this before reading any input.
pub fn avoid_input_method() -> std::io::Result<()> {
    #[cfg(all(unix, not(target_os = "macos")))]
    if std::env::var_os("XMODIFIERS").is_some_and(|value| !value.is_empty() && value != "@im=none")
        && let Ok(program) = std::env::current_exe()
    {
        use std::os::unix::process::CommandExt;
        let error = std::process::Command::new(program)
            .args(std::env::args_os().skip(1))
            .env("XMODIFIERS", "@im=none")
            .exec();
        return Err(error);
    }
    Ok(())
}
