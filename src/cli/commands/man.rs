//! `kerr-render man`: one page that also holds each subcommand's options.

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::cli::args::{Arguments, EXAMPLES};
use crate::shade::CREDITS;

pub fn page() -> io::Result<Vec<u8>> {
    let mut command = Arguments::command().disable_help_subcommand(true).term_width(72);
    command.build();
    let man = Man::new(command.clone());
    let mut page = Vec::new();
    for render in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        render(&man, &mut page)?;
    }

    let mut rest = Roff::new();
    rest.control("SH", ["COMMANDS"]);
    for subcommand in command.get_subcommands_mut() {
        rest.control("SS", [subcommand.get_name()]);
        verbatim(&mut rest, subcommand.render_help().to_string().lines());
    }
    rest.control("SH", ["EXAMPLES"]);

    verbatim(&mut rest, EXAMPLES.lines().skip(1).map(str::trim));
    rest.control("SH", ["CREDITS"]);
    for credit in CREDITS {
        rest.control("PP", []).text([roman(credit)]);
    }
    rest.to_writer(&mut page)?;
    Ok(page)
}

fn verbatim<'a>(page: &mut Roff, lines: impl Iterator<Item = &'a str>) {
    page.control("nf", []);
    for line in lines {
        page.text([roman(line)]);
    }
    page.control("fi", []);
}
