//! What release 0.1.0 promised. Add to these tests; never change one to let a change through.

mod library;

use faceswarm::Model;

#[test]
fn a_program_written_against_the_released_library_runs() {
    library::main();
}

#[test]
fn the_released_models_open() {
    for stored in
        [&include_bytes!("stored/default.safetensors")[..], include_bytes!("stored/paper.safetensors")]
    {
        Model::from_bytes(stored).unwrap();
    }
}
