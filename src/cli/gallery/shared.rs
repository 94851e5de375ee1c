//! What the gallery's commands share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use faceswarm_core::IdentityModel;
use faceswarm_gallery::{DetectorConfig, Listener, ModelChoice, Store};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::cli::identity_flags::IdentityFlags;
use crate::cli::search_flags::SearchFlags;
use crate::cures::tell_of_gallery;

const DEFAULT_GALLERY: &str = "faceswarm.gallery";
pub(crate) const LISTENER: Listener = Listener { tell: tell_of_gallery, progress };

/// A bar on a terminal's standard error, which clears itself when dropped.
fn progress(count: Option<u64>, what: &str) -> ProgressBar {
    let template =
        if count.is_some() { "{wide_bar} {pos}/{len} {msg}, {eta} left" } else { "{spinner} {pos} {msg}" };
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    let bar = count.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style).with_message(printable(what)).with_finish(ProgressFinish::AndClear)
}

/// For a `model` that was read from `file`. With no file, a gallery goes by its own.
pub(crate) fn choice_of(file: Option<&Path>, model: &IdentityModel) -> ModelChoice {
    let asked = file.map(|file| (file.into(), model.clone()));
    ModelChoice { asked, may_convert: false, load: |file| IdentityFlags::from(file).load() }
}

/// The gallery that the flags name.
#[derive(clap::Args)]
#[command(mut_arg("identity_model", |flag| flag.global(true).display_order(1)))]
pub(super) struct GalleryFlags {
    /// The gallery file [default: faceswarm.gallery]
    #[arg(long, global = true, value_name = "FILE", display_order = 0)]
    pub gallery: Option<PathBuf>,
    #[command(flatten)]
    pub identity: IdentityFlags,
}

impl GalleryFlags {
    pub fn path(&self) -> &Path {
        self.gallery.as_deref().unwrap_or(Path::new(DEFAULT_GALLERY))
    }

    fn choice(&self) -> Result<ModelChoice> {
        Ok(choice_of(self.identity.file(), &self.identity.load()?))
    }

    pub fn open(&self) -> Result<Store> {
        Store::open(self.path(), LISTENER, &self.choice()?)
    }

    pub fn create(&self, may_convert: bool) -> Result<Store> {
        Store::create(self.path(), LISTENER, &ModelChoice { may_convert, ..self.choice()? })
    }
}

/// With the built-in identity model. It sizes the pool of threads, so call it before a gallery is opened.
pub(super) fn detection(search: &SearchFlags) -> Result<DetectorConfig> {
    Ok(DetectorConfig {
        settings: search.settings()?,
        model: search.load_model()?,
        identity: Default::default(),
    })
}

/// The gallery, and a search that gives vectors of its kind.
pub(super) fn searching(
    search: &SearchFlags,
    open: impl FnOnce() -> Result<Store>,
) -> Result<(Store, DetectorConfig)> {
    let (detection, store) = (detection(search)?, open()?);
    let identity = store.identity_model()?.clone();
    Ok((store, DetectorConfig { identity, ..detection }))
}

pub(super) fn json_line(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)? + "\n")
}

/// A file's name may hold line breaks or terminal commands.
pub(super) fn printable(name: &str) -> String {
    name.replace(char::is_control, " ")
}

/// Where a face was seen.
pub(super) fn place(file: &str, time: Option<f64>) -> String {
    printable(file) + &time.map_or_else(String::new, |seconds| format!(" at {seconds:.1} s"))
}
