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
mod identity_flags;
mod known;
mod portrait;
mod redact;
mod report;
mod run;
mod search_flags;
mod train;
mod usage;

use std::io;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};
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
    Detect(detect::Detect),
    Redact(redact::Redact),
    /// List the cameras that can capture, with their modes
    #[cfg(feature = "camera")]
    Cameras,
    Follow(follow::Follow),
    Bench(bench::Bench),
    Eval(eval::Eval),
    Train(train::Train),
    Report(report::Report),
    Compare(compare::Compare),
    #[cfg(feature = "gallery")]
    Gallery(gallery::Gallery),
    Completions(completions::Completions),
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
    Arguments::try_parse().map_err(|error| {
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
