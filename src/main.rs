//! The `faceswarm` program.

mod cli;
mod cures;
mod events;
mod framing;
mod messages;
mod people;
mod pipeline;
mod presence;
mod signals;

fn main() -> std::process::ExitCode {
    cli::main()
}
