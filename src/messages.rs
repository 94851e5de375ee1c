//! Messages to the user, which all go to standard error.

use std::fmt::{Arguments, Display};
use std::io::{IsTerminal, Write};

/// Prints one line after `faceswarm: `. Unlike `eprintln!`, it does not panic if nobody is reading.
macro_rules! say {
    ($($words:tt)*) => { $crate::messages::write_line(format_args!($($words)*)) };
}
pub(crate) use say;

/// For a library's notes.
pub(crate) fn tell(note: impl Display) {
    say!("{note}");
}

pub(crate) fn write_line(words: Arguments<'_>) {
    let mut stderr = std::io::stderr();
    // On a terminal a progress bar may be on this line.
    let clear = if stderr.is_terminal() { "\r\x1b[K" } else { "" };
    // A file's name may hold line breaks or terminal commands.
    let words = words.to_string().replace(char::is_control, " ");
    let _ = stderr.write_all(format!("{clear}faceswarm: {words}\n").as_bytes());
}
