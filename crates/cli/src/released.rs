//! Holds the commands and flags to their saved copy.

use std::any::TypeId;
use std::collections::BTreeSet;

use clap::{Arg, ArgAction, CommandFactory};

use crate::machine::{Gpus, Releases};

/// What a script can rely on of one argument, a line each.
fn promises(arg: &Arg) -> Vec<String> {
    let name = match (arg.get_long(), arg.get_index()) {
        (Some(long), _) => format!("--{long}"),
        (None, index) => format!("argument {}", index.unwrap()),
    };
    let values = arg.get_num_args().unwrap();
    let mut facts = Vec::new();
    let mut add = |holds: bool, fact: String| facts.extend(holds.then(|| format!("{name} {fact}")));
    add(values.min_values() == 0, "stands alone".into());
    add(values.takes_values(), "takes a value".into());
    add(
        matches!(arg.get_action(), ArgAction::Append),
        "repeats".into(),
    );
    arg.get_short()
        .into_iter()
        .for_each(|short| add(true, format!("is also -{short}")));
    // These split their value themselves, as a tool's line has commas too.
    let lists = [TypeId::of::<Gpus>(), TypeId::of::<Releases>()];
    let is_list = lists
        .iter()
        .any(|it| arg.get_value_parser().type_id() == *it);
    arg.get_value_delimiter()
        .or(is_list.then_some(','))
        .into_iter()
        .for_each(|it| add(true, format!("splits at `{it}`")));
    for value in arg.get_possible_values() {
        add(values.takes_values(), format!("takes {}", value.get_name()));
    }
    for value in arg.get_default_values() {
        add(
            values.takes_values(),
            format!("defaults to {}", value.display()),
        );
    }
    facts
}

#[test]
fn no_command_or_flag_is_taken_away() {
    let mut cli = crate::Cli::command();
    cli.build();
    let shown = |arg: &&Arg| !arg.is_hide_set() && arg.get_id() != "help";
    let mut lines = BTreeSet::new();
    for command in [&cli].into_iter().chain(cli.get_subcommands()) {
        let (name, is_top) = (command.get_name(), command.get_name() == cli.get_name());
        let args = || {
            command
                .get_arguments()
                .filter(shown)
                .filter(|it| is_top || !it.is_global_set())
        };
        // A script that gives one argument still works if that becomes optional.
        let required = args().filter(|it| it.is_required_set()).count();
        let is_optional = args().any(|it| it.is_positional()) && required == 0;
        lines.extend(
            (required..=required + usize::from(is_optional))
                .map(|it| format!("{name} requires {it}")),
        );
        lines.extend(
            args()
                .flat_map(promises)
                .map(|fact| format!("{name} {fact}")),
        );
    }
    testkit::released::assert_only_added("fixtures/released/flags.txt", &lines);
}
