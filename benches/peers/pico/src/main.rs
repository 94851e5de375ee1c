//! `pico-peer CASCADE MIN_SIZE SHIFT GROWTH THRESHOLD`
//!
//! Reads a line `WIDTH HEIGHT` and that many grey bytes, again and again. Answers each picture
//! with one line: the search's milliseconds, then x, y, size and score of every face.

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, stdin};
use std::time::Instant;

use pico_detect::clusterize::Clusterizer;
use pico_detect::image::GrayImage;
use pico_detect::multiscale::Multiscaler;
use pico_detect::{DetectMultiscale, Detector, Padding};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [cascade, min_size, shift, growth, threshold] = arguments.as_slice() else {
        return Err("usage: pico-peer CASCADE MIN_SIZE SHIFT GROWTH THRESHOLD".into());
    };
    let detector = Detector::load(BufReader::new(File::open(cascade)?))?;
    let search = DetectMultiscale {
        multiscaler: Multiscaler::new(min_size.parse()?, 1000, shift.parse()?, growth.parse()?)?,
        clusterizer: Clusterizer { intersection_threshold: 0.3, score_threshold: threshold.parse()? },
        padding: Padding::default(),
    };
    let mut input = stdin().lock();
    let mut header = String::new();
    while input.read_line(&mut header)? > 0 {
        let (width, height) = header.trim().split_once(' ').ok_or("expected WIDTH HEIGHT")?;
        let mut picture = GrayImage::new(width.parse()?, height.parse()?);
        input.read_exact(&mut picture)?;
        let start = Instant::now();
        let faces = search.run(&detector, &picture);
        print!("{}", start.elapsed().as_secs_f64() * 1e3);
        for face in faces {
            let square = face.region();
            print!(" {} {} {} {}", square.x(), square.y(), square.size(), face.score());
        }
        println!();
        header.clear();
    }
    Ok(())
}
