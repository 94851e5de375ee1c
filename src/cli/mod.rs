//! The command line: one file per command. Not part of the library's interface.

mod bench;
mod console;
mod eval;
mod report;
mod search_flags;
pub mod testing;
mod train;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds and follows faces in live video, at any size and any tilt.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Bench(bench::Bench),
    Eval(eval::Eval),
    Train(train::Train),
    Report(report::Report),
}

/// A mistake in how the program was called, which exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct UsageError(pub String);

/// Runs the program.
pub fn main() -> ExitCode {
    dispatch(Arguments::parse()).unwrap_or_else(|error| {
        eprintln!("faceswarm: {error:#}");
        ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
    })
}

fn dispatch(arguments: Arguments) -> anyhow::Result<ExitCode> {
    match arguments.command {
        Some(Command::Bench(command)) => command.execute(),
        Some(Command::Eval(command)) => command.execute(),
        Some(Command::Train(command)) => command.execute(),
        Some(Command::Report(command)) => command.execute(),
        None => Ok(ExitCode::SUCCESS),
    }
}
