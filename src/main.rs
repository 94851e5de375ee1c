//! The `faceswarm` program.

mod cli;
mod cures;
mod messages;
mod signals;

fn main() -> std::process::ExitCode {
    cli::main()
}
