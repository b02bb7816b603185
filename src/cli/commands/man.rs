//! `kerr-render man`: generates one manual page that also holds each subcommand's options.

use std::io;

use clap::CommandFactory;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::cli::args::{Arguments, EXAMPLES};
use crate::shade::CREDITS;

/// The manual page, as roff source.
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

    let mut sections = Roff::new();
    sections.control("SH", ["COMMANDS"]);
    for subcommand in command.get_subcommands_mut() {
        sections.control("SS", [subcommand.get_name()]);
        verbatim(&mut sections, subcommand.render_help().to_string().lines());
    }
    sections.control("SH", ["EXAMPLES"]);
    // The first line of `EXAMPLES` is its own heading. `CREDITS` are for the data that is compiled into the program.
    verbatim(&mut sections, EXAMPLES.lines().skip(1).map(str::trim));
    sections.control("SH", ["CREDITS"]);
    for credit in CREDITS {
        sections.control("PP", []).text([roman(credit)]);
    }
    sections.to_writer(&mut page)?;
    Ok(page)
}

/// Appends lines that roff must not refill (`.nf` to `.fi`).
fn verbatim<'a>(page: &mut Roff, lines: impl Iterator<Item = &'a str>) {
    page.control("nf", []);
    for line in lines {
        page.text([roman(line)]);
    }
    page.control("fi", []);
}
