//! What release 0.1.0 promised. Add to these tests; never change one to let a change through.

mod library;

use faceswarm::Model;

#[test]
fn a_program_written_against_the_released_library_runs() {
    library::main();
}

#[test]
fn the_released_models_open() {
    let default = Model::from_bytes(include_bytes!("stored/default.safetensors")).unwrap();
    let paper = Model::from_bytes(include_bytes!("stored/paper.safetensors")).unwrap();
    assert_eq!((default.max_roll(), paper.max_roll()), (180.0, 30.0));
}
