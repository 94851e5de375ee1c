//! The `faceswarm` program.

fn main() -> std::process::ExitCode {
    faceswarm::cli::main()
}
