//! `--help` for people with a job to do: what serves research stands apart, or is left out.

use clap::Command;

const RESEARCH: [&str; 3] = ["bench", "eval", "train"];
/// The published detector finds one face at a time, which is of no use to these.
const FOR_EVERY_FACE: [&str; 5] = ["redact", "add", "serve", "find", "follow"];

/// It parses as before. Completions are made from the plain command, in which nothing is hidden.
pub(super) fn arranged(program: Command) -> Command {
    let research = program.get_subcommands().filter(|command| RESEARCH.contains(&command.get_name()));
    let line = |command: &Command| {
        format!("  {:<13}{}\n", command.get_name(), command.get_about().unwrap_or_default())
    };
    let (lines, styles) = (research.map(line).collect::<String>(), program.get_styles());
    let heading = styles.get_header();
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{heading}Commands:{heading:#}\n{{subcommands}}\n\n\
         {heading}Research:{heading:#}\n{lines}\n{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    let apart = |command: Command| {
        let is_research = RESEARCH.contains(&command.get_name());
        without_paper(command).hide(is_research)
    };
    program.help_template(template).mut_subcommands(apart)
}

fn without_paper(command: Command) -> Command {
    if FOR_EVERY_FACE.contains(&command.get_name()) {
        let help = "A detector's model file, in place of the built-in one";
        return command.mut_arg("model", |flag| flag.value_name("FILE").help(help).hide_default_value(true));
    }
    command.mut_subcommands(without_paper)
}
