//! The `faceswarm` program.

mod cli;
mod events;
mod framing;
mod people;
mod pipeline;
mod presence;
mod signals;

fn main() -> std::process::ExitCode {
    cli::main()
}
