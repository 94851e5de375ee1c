//! Reading and writing regions, judged by `exiftool` where another program's view matters.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use faceswarm_pictures::picture::load_gray;
use faceswarm_xmp::{Change, Region, read, write_sidecar};
use image::{GrayImage, Luma};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

/// The middle and sides of the white patch in a stored picture.
const PATCH: [f32; 4] = [0.25, 0.375, 0.125, 0.25];
const NAMESPACES: &str = r#"xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#""#;
const AREA: &str = r#"<m:Area a:x="0.25" a:y="0.375" a:w="0.125" a:h="0.25"/>"#;
const SIZE: &str = r#"<m:AppliedToDimensions d:w="128" d:h="64" d:unit="pixel"/>"#;

fn region(name: &str, [cx, cy, width, height]: [f32; 4]) -> Region {
    Region { name: name.into(), cx, cy, width, height }
}

fn ann() -> Region {
    region("Ann", PATCH)
}

fn ben() -> Region {
    region("Ben", [0.75, 0.5, 0.125, 0.25])
}

fn photo(folder: &TempDir, name: &str) -> PathBuf {
    let is_in_patch = |x, y| (24..40).contains(&x) && (16..32).contains(&y);
    let path = folder.path().join(name);
    GrayImage::from_fn(128, 64, |x, y| Luma([255 * u8::from(is_in_patch(x, y))])).save(&path).unwrap();
    path
}

/// Ann, wherever the patch is in the picture as faceswarm shows it.
fn ann_as_shown(photo: &Path) -> Region {
    let picture = load_gray(photo).unwrap();
    let white = || picture.enumerate_pixels().filter(|pixel| pixel.2[0] > 128).map(|(x, y, _)| [x, y]);
    let [(cx, width), (cy, height)] = [(0, picture.width()), (1, picture.height())].map(|(axis, side)| {
        let places = || white().map(|place| place[axis]);
        let (low, high) = (places().min().unwrap() as f32, places().max().unwrap() as f32 + 1.0);
        (low.midpoint(high) / side as f32, (high - low) / side as f32)
    });
    region("Ann", [cx, cy, width, height])
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn exiftool_write(file: &Path, tags: &[&str]) {
    run(Command::new("exiftool").args(["-overwrite_original", "-n"]).args(tags).arg(file));
}

/// Every XMP tag, and any warning.
fn exiftool_read(file: &Path) -> Value {
    let json = run(Command::new("exiftool").args(["-j", "-struct", "-xmp:all", "-warning"]).arg(file));
    let tags = serde_json::from_slice::<Value>(&json).unwrap()[0].take();
    assert_eq!(tags["Warning"], Value::Null);
    tags
}

const ANN_FOR_EXIFTOOL: &str = "-XMP-mwg-rs:RegionInfo={AppliedToDimensions={W=128,H=64,Unit=pixel},\
    RegionList=[{Name=Ann,Type=Face,Area={X=0.25,Y=0.375,W=0.125,H=0.25,Unit=normalized}}]}";

fn ann_from_exiftool() -> Value {
    json!({
        "AppliedToDimensions": {"W": 128, "H": 64, "Unit": "pixel"},
        "RegionList": [
            {"Name": "Ann", "Type": "Face", "Area": {"X": 0.25, "Y": 0.375, "W": 0.125, "H": 0.25, "Unit": "normalized"}}
        ],
    })
}

fn packet(properties: &str) -> String {
    format!(
        r#"<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<r:Description r:about="uuid:1" {NAMESPACES}>{properties}</r:Description></r:RDF></x:xmpmeta>
<?xpacket end="w"?>"#
    )
}

fn listing(items: &str) -> String {
    packet(&format!(
        r#"<m:Regions r:parseType="Resource">{SIZE}<m:RegionList><r:Bag>{items}</r:Bag></m:RegionList></m:Regions>"#
    ))
}

fn naming(name: &str) -> String {
    listing(&format!(r#"<r:li><r:Description m:Type="Face" m:Name='{name}'>{AREA}</r:Description></r:li>"#))
}

fn beside(photo: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = photo.with_file_name(name);
    fs::write(&path, content).unwrap();
    path
}

#[test]
fn at_every_orientation_a_region_is_on_the_face_both_ways() {
    let folder = tempdir().unwrap();
    for orientation in 1..=8 {
        let (tagged, bare) = (photo(&folder, "tagged.jpg"), photo(&folder, &format!("{orientation}.jpg")));
        exiftool_write(&bare, &[&format!("-EXIF:Orientation={orientation}")]);
        fs::copy(&bare, &tagged).unwrap();
        exiftool_write(&tagged, &[ANN_FOR_EXIFTOOL]);
        let (shown, original) = ([ann_as_shown(&bare)], fs::read(&bare).unwrap());
        assert_eq!(read(&tagged).unwrap(), shown, "{orientation}");

        let written = write_sidecar(&bare, &shown).unwrap();
        assert_eq!((&written.path, written.change), (&bare.with_extension("jpg.xmp"), Change::Made));
        assert_eq!(exiftool_read(&written.path)["RegionInfo"], ann_from_exiftool(), "{orientation}");
        assert_eq!(fs::read(&bare).unwrap(), original);
    }
}

#[test]
fn names_are_read_from_inside_every_format_on_its_side() {
    let folder = tempdir().unwrap();
    let heic = folder.path().join("heic.heic");
    run(Command::new("heif-enc").arg(photo(&folder, "source.png")).args(["-q", "95", "-o"]).arg(&heic));
    for path in
        ["png.png", "webp.webp", "tiff.tiff"].map(|name| photo(&folder, name)).into_iter().chain([heic])
    {
        assert_eq!(read(&path).unwrap(), []);
        exiftool_write(&path, &["-EXIF:Orientation=6", ANN_FOR_EXIFTOOL]);
        assert_eq!(read(&path).unwrap(), [ann_as_shown(&path)], "{path:?}");
        let sidecar = write_sidecar(&path, &[ann_as_shown(&path)]).unwrap().path;
        assert_eq!(exiftool_read(&sidecar)["RegionInfo"], ann_from_exiftool(), "{path:?}");
    }
}

#[test]
fn names_are_found_after_a_png_s_pixels_and_in_a_jpeg_s_further_segments() {
    let folder = tempdir().unwrap();
    let png = folder.path().join("late.png");
    let mut writer = png::Encoder::new(fs::File::create(&png).unwrap(), 1, 1).write_header().unwrap();
    writer.write_image_data(&[0]).unwrap();
    writer.write_text_chunk(&png::text_metadata::ITXtChunk::new("XML:com.adobe.xmp", naming("Ann"))).unwrap();
    writer.finish().unwrap();
    assert_eq!(read(&png).unwrap(), [ann()]);

    let jpeg = photo(&folder, "long.jpg");
    let long = ANN_FOR_EXIFTOOL.replace("Name=Ann", &format!("Name=Ann,Description={}", "x".repeat(70_000)));
    exiftool_write(&jpeg, &[&long]);
    assert_eq!(read(&jpeg).unwrap(), [ann()]);
}

#[test]
fn every_spelling_is_read_renamed_and_added_to() {
    let area_in_elements = "<a:x>0.25</a:x><a:y> 0,375 </a:y><a:w>1.25e-1</a:w><a:h>.25</a:h>";
    let resource = |fields: &str| {
        listing(&format!(r#"<r:li r:parseType="Resource"><m:Type>Face</m:Type>{fields}</r:li>"#))
    };
    let spellings = [
        naming("Ann"),
        naming("Ann").replace("r:Bag", "r:Seq").replace('\n', "\r\n"),
        naming("Ann")
            .replace(r#"<m:Regions r:parseType="Resource">"#, "<m:Regions><r:Description>")
            .replace("</m:Regions>", "</r:Description></m:Regions>"),
        // Our usual prefixes, for something else.
        naming("Ann")
            .replace("xmlns:m=", r#"xmlns:rdf="urn:a" xmlns:mwg-rs="urn:b" xmlns:stArea="urn:c" xmlns:m="#),
        naming("Ann").replace(AREA, r#"<m:Area a:x="32" a:y="24" a:w="16" a:h="16" a:unit="pixel"/>"#),
        format!("\u{feff}\n{}  \0\0", naming("Ann")),
        resource(&format!(
            r#"<m:Name>Ann</m:Name><m:Area r:parseType="Resource">{area_in_elements}</m:Area>"#
        )),
        resource(&format!(
            "<m:Area><r:Description>{area_in_elements}</r:Description></m:Area><m:Name>A<!-- -->nn</m:Name>"
        )),
        resource(&format!("<m:Name><![CDATA[Ann]]></m:Name>{AREA}")),
        resource(&format!(
            r#"<m:Name><r:Alt><r:li xml:lang="x-default">&#65;nn</r:li></r:Alt></m:Name>{AREA}"#
        )),
        resource(&format!(r#"<m:Name r:parseType="Resource"><r:value>Ann</r:value></m:Name>{AREA}"#)),
    ];
    let wide = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", naming("Ann")).encode_utf16().flat_map(order).collect()
    };
    let folder = tempdir().unwrap();
    let photo = photo(&folder, "a.png");
    for bytes in
        spellings.map(String::into_bytes).into_iter().chain([wide(u16::to_le_bytes), wide(u16::to_be_bytes)])
    {
        let (sidecar, shown) = (beside(&photo, "a.png.xmp", &bytes), String::from_utf8_lossy(&bytes));
        assert_eq!(read(&photo).unwrap(), [ann()], "{shown}");
        assert_eq!(write_sidecar(&photo, &[ann()]).unwrap().change, Change::Unchanged, "{shown}");
        let faces = [region("Zoë O'Neil", PATCH), ben()];
        assert_eq!(write_sidecar(&photo, &faces).unwrap().change, Change::Changed);
        assert_eq!(read(&photo).unwrap(), faces, "{shown}");
        assert_eq!(fs::read(sidecar).unwrap()[..40], bytes[..40]);
    }
}

#[test]
fn a_sidecar_with_any_part_of_the_list_missing_is_completed() {
    let folder = tempdir().unwrap();
    let photo = photo(&folder, "a.png");
    let regions =
        |fields: &str| packet(&format!(r#"<m:Regions r:parseType="Resource">{fields}</m:Regions>"#));
    for text in [
        String::new(),
        r#"<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"/>"#.into(),
        packet(""),
        packet("<m:Regions/>"),
        regions(""),
        regions("<m:RegionList></m:RegionList>"),
        regions("<m:RegionList><r:Bag\n/></m:RegionList>"),
    ] {
        let sidecar = beside(&photo, "a.png.xmp", &text);
        assert_eq!(read(&photo).unwrap(), []);
        write_sidecar(&photo, &[ann()]).unwrap();
        assert_eq!(read(&photo).unwrap(), [ann()], "{text}");
        // exiftool does not know RDF without its prefix.
        if !text.starts_with("<RDF") {
            assert_eq!(exiftool_read(&sidecar)["RegionInfo"], ann_from_exiftool(), "{text}");
        }
    }
}

#[test]
fn a_sidecar_keeps_all_that_it_held_and_a_face_gets_no_twin() {
    let folder = tempdir().unwrap();
    let (photo, sidecar) = (photo(&folder, "a.jpg"), folder.path().join("a.xmp"));
    let regions = "-XMP-mwg-rs:RegionInfo={AppliedToDimensions={W=128,H=64,Unit=pixel},RegionList=[\
        {Type=Face,Description=a camera's,Area={X=0.26,Y=0.35,W=0.2,H=0.4}},\
        {Type=Pet,Name=Rex,Area={X=0.75,Y=0.5,W=0.125,H=0.25}},\
        {Type=Face,Name=Cleo,Area={X=0.5,Y=0.8,W=0.1,H=0.2}}]}";
    exiftool_write(&sidecar, &["-Rating=4", "-Subject=holiday", regions]);
    let foreign =
        "<!-- kept --><rdf:Description rdf:about='' xmlns:odd='urn:odd' odd:Thing='1 &lt; 2'/></rdf:RDF>";
    let before = fs::read_to_string(&sidecar).unwrap().replace("</rdf:RDF>", foreign);
    fs::write(&sidecar, &before).unwrap();
    let mut expected = exiftool_read(&sidecar);

    let written = write_sidecar(&photo, &[ann(), ben()]).unwrap();
    assert_eq!((&written.path, written.change), (&sidecar, Change::Changed));
    let list = expected["RegionInfo"]["RegionList"].as_array_mut().unwrap();
    list[0]["Name"] = "Ann".into();
    list.push(json!({"Name": "Ben", "Type": "Face", "Area": {"X": 0.75, "Y": 0.5, "W": 0.125, "H": 0.25, "Unit": "normalized"}}));
    assert_eq!(exiftool_read(&sidecar), expected);
    let after = fs::read_to_string(&sidecar).unwrap();
    let mut lines = after.lines();
    assert!(before.lines().all(|line| lines.any(|kept| kept == line)), "{after}");

    assert_eq!(write_sidecar(&photo, &[ben(), ann()]).unwrap().change, Change::Unchanged);
    assert_eq!(fs::read_to_string(&sidecar).unwrap(), after);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn faces_that_overlap_keep_their_own_names() {
    let folder = tempdir().unwrap();
    let photo = photo(&folder, "a.png");
    let (behind, held) =
        (region("Behind", [0.3, 0.375, 0.125, 0.25]), region("Held", [0.25, 0.375, 0.03, 0.06]));
    beside(&photo, "a.png.xmp", naming("Ann"));
    write_sidecar(&photo, std::slice::from_ref(&held)).unwrap();
    write_sidecar(&photo, &[behind.clone(), ann()]).unwrap();
    assert_eq!(read(&photo).unwrap(), [ann(), held, behind]);
}

#[test]
fn names_stay_text() {
    let folder = tempdir().unwrap();
    let photo = photo(&folder, "a.png");
    let latin = format!(r#"<?xml version="1.0" encoding="ISO-8859-1"?>{}"#, naming("Ann"));
    for (name, kept) in [
        ("</mwg-rs:Name><b a='1' c=\"2\">&amp; ]]> 李 🙂\ttab\nline\rend", None),
        ("bell\x07nul\0end\u{ffff}", Some("bell nul end")),
        ("Zoe\u{308}\u{a0}Ann", Some("Zoë Ann")),
    ] {
        for earlier in ["", &naming("Ann"), &latin] {
            let (sidecar, kept) = (beside(&photo, "a.png.xmp", earlier), kept.unwrap_or(name));
            write_sidecar(&photo, &[region(name, PATCH)]).unwrap();
            assert_eq!(read(&photo).unwrap(), [region(kept, PATCH)]);
            assert_eq!(exiftool_read(&sidecar)["RegionInfo"]["RegionList"][0]["Name"], kept);
            assert!(earlier != latin || fs::read(&sidecar).unwrap().is_ascii());
            assert_eq!(write_sidecar(&photo, &[region(name, PATCH)]).unwrap().change, Change::Unchanged);
        }
    }
}

#[test]
fn the_sidecar_wins_and_a_new_one_repeats_the_names_that_it_would_hide() {
    let folder = tempdir().unwrap();
    let photo = photo(&folder, "a.jpg");
    exiftool_write(&photo, &[ANN_FOR_EXIFTOOL]);
    let unwritten = write_sidecar(&photo, &[]).unwrap();
    assert!(unwritten.change == Change::Unchanged && !unwritten.path.exists());
    let made = write_sidecar(&photo, &[ben()]).unwrap().path;
    assert_eq!(exiftool_read(&made)["RegionInfo"]["RegionList"][1]["Name"], "Ann");
    fs::remove_file(made).unwrap();

    for (sidecar, name) in [("a.XMP", "Short"), ("a.jpg.XMP", "Full")] {
        let path = beside(&photo, sidecar, naming(name));
        assert_eq!(read(&photo).unwrap(), [region(name, PATCH)]);
        assert_eq!(write_sidecar(&photo, &[region(name, PATCH)]).unwrap().path, path);
    }
}

#[test]
fn a_shared_sidecar_speaks_only_of_the_photo_that_it_is_for() {
    let folder = tempdir().unwrap();
    let (jpeg, png) = (photo(&folder, "a.JPG"), photo(&folder, "a.png"));
    let counts = || [&jpeg, &png].map(|photo| read(photo).unwrap().len());
    let shared = beside(&jpeg, "a.xmp", naming("Ann"));
    assert_eq!(counts(), [0, 0]);

    let stated = r#"xmlns:p="http://ns.adobe.com/photoshop/1.0/" p:SidecarForExtension="PNG" xmlns:m="#;
    beside(&jpeg, "a.xmp", naming("Ann").replace("xmlns:m=", stated));
    assert_eq!(counts(), [0, 1]);

    beside(&jpeg, "a.xmp", naming("Ann"));
    GrayImage::new(50, 50).save(&png).unwrap();
    beside(&jpeg, "a.CR2", "the same shot");
    assert_eq!(counts(), [1, 0]);
    for photo in [&jpeg, &png] {
        assert_eq!(write_sidecar(photo, &[ben()]).unwrap().path, photo.with_added_extension("xmp"));
    }
    assert_eq!((counts(), fs::read_to_string(shared).unwrap()), ([2, 1], naming("Ann")));
}

#[test]
fn what_cannot_be_understood_is_an_error_and_is_left_alone() {
    let folder = tempdir().unwrap();
    let photo = photo(&folder, "a.png");
    for (bytes, words) in [
        (naming("Ann").as_bytes()[..300].to_vec(), "damaged"),
        ("<a>".repeat(100_000).into(), "damaged"),
        (b"<html/>".into(), "not XMP"),
        (b"<a b='Zo\xeb'/>".into(), "not UTF-8"),
        (naming("Ann").replace("0.375", "half").into(), "y is \"half\""),
    ] {
        let sidecar = beside(&photo, "a.png.xmp", &bytes);
        for error in [read(&photo).unwrap_err(), write_sidecar(&photo, &[ben()]).unwrap_err()] {
            let message = format!("{error:#}");
            assert!(message.contains("a.png.xmp") && message.contains(words), "{message}");
        }
        assert_eq!(fs::read(&sidecar).unwrap(), bytes);
        fs::remove_file(sidecar).unwrap();
    }
    assert!(write_sidecar(&photo, &[region("Ann", [f32::NAN; 4])]).is_err());
    assert!(
        format!("{:#}", read(&beside(&photo, "notes.jpg", "words")).unwrap_err()).contains("not a picture")
    );
}
