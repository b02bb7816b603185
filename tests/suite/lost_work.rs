//! A finished file is kept in spite of a failure that does not harm it, and an earlier file in spite of one that does.

use std::io::Write;

use kerr_render::output::Destination;

use crate::support::*;

/// A launcher that has Linux answer some system calls with an error, as a file system would. The macro `FAULTS` lists
/// them, each as `FAIL(call, error)`.
#[cfg(target_os = "linux")]
const LAUNCHER: &str = r"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAIL(call, error) \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),

int main(int count, char **words) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        FAULTS
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 99;
    return execv(words[1], words + 1);
}
";

/// Runs the program on a tiny scene, with the system calls in `faults` failing.
#[cfg(target_os = "linux")]
fn run_with_faults(folder: &ScratchFolder, faults: &str, options: &str) -> ProcessOutput {
    folder.write("launcher.c", format!("#define FAULTS {faults}\n{LAUNCHER}"));
    folder.run_tool("cc", "launcher.c -o launcher");
    let job = format!("orbit --size 16x8 --frames 1 --set sky.texture=none {options}");
    run_command(folder.command("./launcher", "").arg(PROGRAM).args(job.split_whitespace()))
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a C compiler and ffmpeg"]
fn a_file_is_kept_on_a_disk_that_cannot_sync_set_permissions_or_link() {
    let folder = ScratchFolder::new();
    let cannot_sync = |error: &str| format!("FAIL(fdatasync, {error}) FAIL(fsync, {error})");
    let chmod = if cfg!(target_arch = "x86_64") { "chmod" } else { "fchmodat" };
    for (faults, name) in [
        ("FAIL(fdatasync, ENOTSUP)".into(), "a.mp4"),
        (cannot_sync("ENOTSUP"), "a.gif"),
        (cannot_sync("EINVAL"), "a.exr"),
        (cannot_sync("ENOSYS"), "a.jpg"),
        (format!("FAIL(fchmod, EPERM) FAIL({chmod}, EPERM)"), "a.png"),
    ] {
        folder.write(name, "earlier");
        let output = run_with_faults(&folder, &faults, &format!("-o {name}"));
        assert!(
            output.status == Some(0) && folder.read(name).len() > 100,
            "{faults}: {}",
            output.stderr
        );
    }
    // With no name given, the picture must replace no file.
    folder.write("orbit.png", "earlier");
    let output = run_with_faults(&folder, "FAIL(renameat2, EINVAL) FAIL(linkat, EPERM)", "");
    assert_eq!(output.status, Some(0), "{}", output.stderr);
    assert!(
        folder.read("orbit.png") == b"earlier"
            && folder.read("orbit-2.png") == folder.read("a.png")
    );
}

/// A network file system may tell of a failed write only when the file is synced.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a C compiler"]
fn a_file_whose_data_did_not_reach_the_disk_replaces_nothing() {
    let folder = ScratchFolder::new();
    folder.write("out/a.png", "earlier");
    for faults in ["FAIL(fdatasync, EIO)", "FAIL(fdatasync, ENOTSUP) FAIL(fsync, ENOSPC)"] {
        assert_eq!(run_with_faults(&folder, faults, "-o out/a.png").status, Some(1), "{faults}");
        assert!(folder.list("out") == ["a.png"] && folder.read("out/a.png") == b"earlier");
    }
}

/// So it is on Windows while a player has the earlier film open, and for a file that is mounted into a container.
#[test]
fn a_finished_file_that_cannot_take_its_name_is_kept_under_the_next() {
    let folder = ScratchFolder::new();
    let destination = Destination::replacing(&folder.path("take.1.mp4"), &[]).unwrap();
    folder.write("take.1.mp4/in the way", "");
    let error = destination.write(|file| file.write_all(b"hours of work")).unwrap_err();
    assert!(error.to_string().contains("take.1-2.mp4"), "{error}");
    assert_eq!(folder.read("take.1-2.mp4"), b"hours of work");
    assert_eq!(folder.list("."), ["take.1-2.mp4", "take.1.mp4"]);
}
