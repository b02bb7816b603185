//! The manual (`README.md` and `docs/`) is kept true: its commands run, its scenes pass `check` with no warning, and
//! its links resolve. The commands' output is not compared with anything.

use crate::support::*;

/// The path and the text of each page of the manual.
fn pages() -> Vec<(String, String)> {
    let docs = std::fs::read_dir(repo_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs
        .chain([repo_path("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

fn is_video(command: &str) -> bool {
    command.contains(".mp4") || command.contains(".mov")
}

/// Runs the `wanted` commands in each page's code blocks, in order and at a small size, and returns their count.
/// A TOML block is a scene, and is first saved under the name in its first line.
fn run_pages(wanted: impl Fn(&str) -> bool) -> usize {
    let mut count = 0;
    for (_, page) in pages() {
        let folder = ScratchFolder::new();
        for name in ["dump_00000100.h5", "dump_00000101.h5"] {
            folder.write(name, crate::dump::Dump::from_riaf([24, 12, 1]).bytes());
        }
        for block in page.split("```").skip(1).step_by(2) {
            if let Some(scene) = block.strip_prefix("toml\n") {
                let name = scene.lines().next().unwrap().trim_start_matches("# ");
                folder.write(name, scene);
                assert_eq!(
                    folder.run_ok(&format!("check {name}")).stderr.lines().count(),
                    1,
                    "{scene}"
                );
            }
            let commands = block.lines().filter_map(|line| {
                line.strip_prefix("kerr-render ").or(line.strip_prefix("cargo run --release -- "))
            });
            for command in commands
                .map(|line| line.split("  #").next().unwrap().replace('\'', ""))
                .filter(|line| wanted(line))
            {
                let (command, stdout_file) =
                    command.split_once(" > ").unwrap_or((&command, "printed"));
                let words: Vec<_> = command.split_whitespace().collect();
                let renders = ![
                    "new",
                    "ray",
                    "line",
                    "curve",
                    "spectrum",
                    "lens",
                    "devices",
                    "schema",
                    "man",
                    "completions",
                ]
                .contains(&words[0])
                    && !command.contains("--region");
                let without_size = words.iter().enumerate().filter(|&(i, word)| {
                    !renders || *word != "--size" && (i == 0 || words[i - 1] != "--size")
                });
                let is_film =
                    is_video(command) || command.contains(".gif") || command.contains('#');
                let extra_flags = [
                    (renders, "--size 16x16"),
                    (is_film && renders && !command.contains("--frames"), "--frames 1-2"),
                ];
                let words: Vec<_> = without_size
                    .map(|(_, word)| *word)
                    .chain(
                        extra_flags.into_iter().filter(|(used, _)| *used).map(|(_, words)| words),
                    )
                    .collect();
                folder.write(
                    stdout_file.trim(),
                    folder
                        .run_ok(
                            &words
                                .join(" ")
                                .replace("scenes/", &format!("{}/", repo_path("scenes").display())),
                        )
                        .stdout,
                );
                count += 1;
            }
        }
    }
    count
}

#[test]
fn the_manuals_commands_and_scenes_work() {
    assert!(run_pages(|command| !is_video(command)) > 30);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_manuals_video_commands_work() {
    assert!(run_pages(|command| is_video(command) || command.starts_with("new")) > 2);
}

#[test]
fn the_manuals_relative_links_resolve() {
    for (path, page) in pages() {
        for link in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
            .filter(|link| !link.contains("://"))
        {
            assert!(std::path::Path::new(&path).with_file_name(link).exists(), "{path}: {link}");
        }
    }
}
