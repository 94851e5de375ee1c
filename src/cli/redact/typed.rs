//! Which flags the user gave. A flag's value does not tell, since they may have typed its default.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, Error, FromArgMatches};

/// The names of the flags' fields.
#[derive(Debug)]
pub(super) struct Typed(pub Vec<String>);

impl FromArgMatches for Typed {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_typed = |name: &String| matches.value_source(name) == Some(ValueSource::CommandLine);
        Ok(Self(matches.ids().map(ToString::to_string).filter(is_typed).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|typed| *self = typed)
    }
}

impl Args for Typed {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
