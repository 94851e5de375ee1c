//! The command line: one file per command.

mod bench;
#[cfg(feature = "camera")]
mod cameras;
mod compare;
mod completions;
mod console;
mod detect;
mod eval;
mod follow;
#[cfg(feature = "gallery")]
mod gallery;
mod help;
mod identity_flags;
mod known;
mod portrait;
mod redact;
mod report;
mod run;
mod search_flags;
mod train;
mod usage;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use faceswarm_files::output::Clash;

use self::usage::UsageError;
use crate::cures::say_error;

const EXAMPLES: &str = "\
Examples:
  faceswarm                                        The first camera, or the demo if there is none
  faceswarm run clip.mp4 --headless --log a.jsonl  Every frame of a video
  faceswarm detect photos/ --crops faces/          Still pictures
  faceswarm report a.jsonl                         A page about a recording

`faceswarm COMMAND --help` has each command's flags and more examples.";

/// Finds and follows faces in live video, at any size and any tilt.
#[derive(Parser)]
#[command(name = "faceswarm", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Redact(redact::Redact),
    Follow(follow::Follow),
    Detect(detect::Detect),
    #[cfg(feature = "gallery")]
    Gallery(gallery::Gallery),
    Compare(compare::Compare),
    Report(report::Report),
    /// List the cameras that can capture, with their modes
    #[cfg(feature = "camera")]
    Cameras,
    Completions(completions::Completions),
    Bench(bench::Bench),
    Eval(eval::Eval),
    Train(train::Train),
}

/// Runs the program.
pub fn main() -> ExitCode {
    match parse().and_then(dispatch) {
        Ok(status) => status,
        // Whoever was reading has seen enough, as `head` does.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            say_error(&error);
            ExitCode::from(if error.is::<UsageError>() || error.is::<Clash>() { 2 } else { 1 })
        }
    }
}

fn parse() -> anyhow::Result<Arguments> {
    let matches = help::arranged(Arguments::command()).try_get_matches();
    matches.and_then(|mut matches| Arguments::from_arg_matches_mut(&mut matches)).map_err(|error| {
        // clap would quote it, and a space in a password makes two arguments of an address.
        let is_address = |argument: OsString| argument.to_string_lossy().contains("mqtt://");
        if matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand) && std::env::args_os().any(is_address) {
            let words = "an argument is unexpected, and is not shown since it may hold a password; give the address after --mqtt, in quotes";
            return UsageError(words.into()).into();
        }
        if error.kind() != ErrorKind::ValueValidation {
            error.exit();
        }
        // Its first line has the flag, the value and the cure.
        let words = error.to_string();
        UsageError(words.lines().next().unwrap_or_default().trim_start_matches("error: ").into()).into()
    })
}

fn dispatch(arguments: Arguments) -> anyhow::Result<ExitCode> {
    match arguments.command {
        Some(Command::Run(command)) => command.execute(),
        Some(Command::Detect(command)) => command.execute(),
        Some(Command::Redact(command)) => command.execute(),
        #[cfg(feature = "camera")]
        Some(Command::Cameras) => cameras::execute(),
        Some(Command::Follow(command)) => command.execute(),
        Some(Command::Bench(command)) => command.execute(),
        Some(Command::Eval(command)) => command.execute(),
        Some(Command::Train(command)) => command.execute(),
        Some(Command::Report(command)) => command.execute(),
        Some(Command::Compare(command)) => command.execute(),
        #[cfg(feature = "gallery")]
        Some(Command::Gallery(command)) => command.execute(),
        Some(Command::Completions(command)) => command.execute(Arguments::command()),
        None => run::Run::execute_bare(),
    }
}
