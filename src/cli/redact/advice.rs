//! The commands with which to go on from this run.

use std::path::Path;

use faceswarm_files::walk;

use super::flags::Redact;

impl Redact {
    /// The log that has this run's track numbers, if one can be replayed.
    fn numbering_log(&self) -> Option<&Path> {
        let is_whole = |log: &&Path| !walk::has_extension(log, &["csv"]) && *log != Path::new("-");
        self.replay.as_deref().or(self.log.as_deref()).filter(is_whole)
    }

    pub(super) fn how_to_spare(&self) -> String {
        match (&self.edits, self.numbering_log()) {
            (Some(_), _) => "run again with --keep-id N".into(),
            (None, Some(log)) => format!("run again with --overwrite --replay {} --keep-id N", log.display()),
            (None, None) => {
                "run again with --overwrite --log LOG, and give that run's number to --replay LOG --keep-id N"
                    .into()
            }
        }
    }

    /// This run's command, from any folder, with the editor in place of the log and the review page.
    pub(super) fn editor_command(&self) -> String {
        let mut typed = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let (mut words, mut paths) = (Vec::new(), Vec::new());
        while let Some(word) = typed.next() {
            match word.split('=').next() {
                Some("--log" | "--review" | "--replay") if !word.contains('=') => drop(typed.next()),
                Some("--log" | "--review" | "--replay" | "--overwrite") => {}
                _ if word == "--" => paths.extend([word].into_iter().chain(&mut typed)),
                _ => words.push(word),
            }
        }
        let log = self.numbering_log().filter(|_| self.edits.is_none());
        words.extend(log.map(|log| format!("--replay={}", log.display())));
        words.extend(["--overwrite".into(), "--edit".into()].into_iter().chain(paths));
        let folder = std::env::current_dir().unwrap_or_default();
        format!("cd {} && {}", shell_words::quote(&folder.to_string_lossy()), shell_words::join(words))
    }
}
