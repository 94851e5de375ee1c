//! `faceswarm gallery`: the people in photos and videos.

mod export;
mod find;
mod list;
mod people;
mod shared;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use faceswarm_files::output::Outputs;
use faceswarm_gallery::{
    self as gallery, BenchOptions, DetectorConfig, EngineKind, Exclusion, ForgetList, IndexOptions, Labels,
    Method,
};

use self::export::Export;
use self::find::Find;
use self::list::List;
use self::people::People;
use self::shared::{GalleryFlags, detection, json_line, searching};
pub(super) use self::shared::{LISTENER, choice_of};
use super::console::print;
use super::search_flags::SearchFlags;
use crate::cures::describe;
use crate::messages::say;

const EXAMPLES: &str = "Examples:
  faceswarm gallery add ~/Pictures party.mp4       Collect faces in ./faceswarm.gallery
  faceswarm gallery serve                          Name people, and search for them, in a browser
  faceswarm gallery name 7 Ann                     Name a person that `gallery people` lists
  faceswarm gallery export Ann --output ann        Copy all her photos
  faceswarm gallery find ann.jpg                   Look for the person in a photo
  faceswarm gallery forget --person Ann            Remove her faces for good";

/// See who is in photos and videos, name them, and find them again
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Gallery {
    #[command(flatten)]
    flags: GalleryFlags,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Store the faces in photos, folders and videos, skipping files that were added before
    Add {
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Pass over the files and folders whose path ends like this, such as '*.png' or 2019/private; may be repeated
        #[arg(long, value_name = "PATTERN")]
        exclude: Vec<Exclusion>,
        #[command(flatten)]
        search: SearchFlags,
    },
    /// Serve the page to this machine, and print its address
    Serve {
        /// The port on 127.0.0.1 [default: a free one]
        #[arg(long, default_value_t = 0, hide_default_value = true)]
        port: u16,
        /// How the next faces are chosen
        #[arg(long, value_enum, default_value = "default")]
        engine: EngineKind,
        /// What decides on eyeglasses, moustache, beard and hat
        #[arg(long, value_enum, default_value = "default")]
        classifier: Method,
        #[command(flatten)]
        search: SearchFlags,
    },
    #[command(flatten)]
    People(People),
    /// Copy people's photos, or write their names to XMP sidecars
    Export(Export),
    /// Print the stored faces that are most like each face in the photos
    Find(Find),
    /// Print the sources and the trained classes
    List(List),
    /// Learn yes-or-no classes to filter by from labelled pictures, and report how good each is
    Train {
        /// A CSV with the columns `file`, `person`, and one of 1 and 0 for each class
        #[arg(value_name = "LABELS.csv")]
        labels: PathBuf,
        /// A column to learn; may be repeated [default: all that do not come with faceswarm]
        #[arg(long = "class", value_name = "NAME", value_parser = class_name)]
        classes: Vec<String>,
        /// The kind of classifier
        #[arg(long, value_enum, default_value = "default")]
        classifier: Method,
        #[command(flatten)]
        search: SearchFlags,
    },
    /// Remove people, faces, sources or trained classes, leaving no trace of them in the file
    #[command(group = clap::ArgGroup::new("unwanted").required(true).multiple(true))]
    Forget {
        /// A photo, a video, a folder of them, or a live run as the page names it
        #[arg(value_name = "SOURCE", group = "unwanted")]
        sources: Vec<PathBuf>,
        /// A face, by the number that the page, `find` or `list --faces` shows; may be repeated
        #[arg(long = "face", value_name = "NUMBER", group = "unwanted")]
        faces: Vec<i64>,
        /// A person, by name or number, with all their faces; may be repeated
        #[arg(long = "person", value_name = "PERSON", group = "unwanted")]
        people: Vec<String>,
        /// A class from `gallery train`; may be repeated
        #[arg(long = "class", value_name = "NAME", group = "unwanted", value_parser = class_name)]
        classes: Vec<String>,
    },
    /// Measure the engines with a simulated user, and the classifiers; with --gallery, its trained ones too
    Bench {
        /// A CSV with the columns `file`, `person`, and one of 1 and 0 for each class
        #[arg(value_name = "LABELS.csv")]
        labels: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        /// Searches for each person
        #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
        trials: u16,
        /// Also measure FSHA with simulated classifiers of each accuracy
        #[arg(long)]
        study: bool,
        #[command(flatten)]
        search: SearchFlags,
    },
    /// The recipe of the embedded SVD bases and SVMs. Not a stable interface
    #[command(hide = true)]
    FitBaseline {
        labels: PathBuf,
        output: PathBuf,
        /// Fit the bases too, which spoils the classes that users have trained
        #[arg(long)]
        new_bases: bool,
        #[command(flatten)]
        search: SearchFlags,
    },
}

/// As headers are read.
fn class_name(typed: &str) -> Result<String, std::convert::Infallible> {
    Ok(typed.trim().to_lowercase())
}

impl Gallery {
    pub fn execute(self) -> Result<ExitCode> {
        let (flags, path) = (&self.flags, self.flags.path());
        match self.command {
            Command::Add { paths, exclude, search } => {
                let (store, detection) = searching(&search, || flags.create(true))?;
                let counts = gallery::add(&store, &paths, &exclude, &detection)?;
                say!("{counts}; {} now holds {}", path.display(), store.face_count()?);
                return Ok(ExitCode::from(u8::from(!counts.is_complete())));
            }
            Command::Serve { port, engine, classifier, search } => {
                let (store, detection) = searching(&search, || flags.open())?;
                gallery::serve(
                    store,
                    IndexOptions { engine, shipped: classifier },
                    detection,
                    port,
                    describe,
                    |address| {
                        say!("open this address in a browser on this machine; Ctrl-C stops the server");
                        print(&format!("{address}\n"))
                    },
                )?;
            }
            Command::People(people) => people.execute(&flags.open()?)?,
            Command::Export(export) => return export.execute(&flags.open()?),
            Command::Find(find) => return find.execute(flags),
            Command::List(list) => list.execute(&flags.open()?)?,
            Command::Train { labels, classes, classifier, search } => {
                let (detection, labels) = (detection(&search)?, Labels::read(&labels, &classes, LISTENER)?);
                let trained = gallery::train(
                    || flags.create(false),
                    &labels,
                    !classes.is_empty(),
                    classifier,
                    &detection,
                )?;
                for (class, rates) in trained {
                    print(&format!("{class}: {rates} (5-fold cross-validation, split by person)\n"))?;
                }
                say!("saved in {}", path.display());
            }
            Command::Forget { sources, faces, people, classes } => {
                let store = flags.open()?;
                let removed = store.forget(&ForgetList { faces, sources, people, classes })?;
                say!(
                    "forgotten; {} now holds {} faces, {removed} fewer",
                    path.display(),
                    store.face_count()?
                );
            }
            Command::Bench { labels, json, trials, study, search } => {
                let detection = detection(&search)?;
                let trained = flags.gallery.as_ref().map(|_| flags.open()).transpose()?;
                let identity = trained
                    .as_ref()
                    .map_or_else(|| flags.identity.load(), |it| it.identity_model().cloned())?;
                let detection = DetectorConfig { identity, ..detection };
                let options = BenchOptions { trials: trials.into(), study, trained };
                let report = gallery::bench(&Labels::read(&labels, &[], LISTENER)?, &detection, &options)?;
                print(&if json { json_line(&report)? } else { report.to_string() })?;
            }
            Command::FitBaseline { labels, output, new_bases, search } => {
                let mut outputs = Outputs::new(true);
                outputs.protect(&labels);
                outputs.reserve(&output)?;
                let weights = gallery::fit_baseline(
                    &Labels::read(&labels, &[], LISTENER)?,
                    new_bases,
                    &detection(&search)?,
                )?;
                outputs.write(&output, &weights)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
