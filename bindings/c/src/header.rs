//! Keeps the committed header in step with the code.

use std::path::Path;

#[test]
fn the_header_is_what_cbindgen_makes_of_the_code() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate();
    let (path, mut generated) = (folder.join("include/faceswarm.h"), Vec::new());
    bindings.unwrap().write(&mut generated);
    if std::env::var_os("FACESWARM_WRITE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    // By lines, since Git may change their ends on Windows.
    let (committed, generated) =
        (std::fs::read_to_string(path).unwrap(), String::from_utf8(generated).unwrap());
    assert!(committed.lines().eq(generated.lines()), "faceswarm.h is stale: run `make c-header`");
}
