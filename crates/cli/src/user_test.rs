//! The shell command by which a user tells `regscope reduce` what to keep.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use regscope_core::reduce;
use regscope_ir::error::counted;
use regscope_ir::{Error, Result};
use tempfile::TempDir;

const POLL: Duration = Duration::from_millis(1);

pub struct UserTest {
    script: String,
    timeout: Duration,
    folder: TempDir,
}

impl UserTest {
    pub fn new(command: &str, timeout: Duration) -> Result<Self> {
        let places_path = ["$1", "${1", "$@"].iter().any(|word| command.contains(word));
        let script = if places_path { command.to_owned() } else { format!("{} \"$@\"", command.trim_end()) };
        let folder = TempDir::new().map_err(|error| Error::new(format!("cannot make a folder: {error}")))?;
        Ok(UserTest { script, timeout, folder })
    }

    /// An error says why the case is not to be kept.
    pub fn run(&self, case: &reduce::Case) -> std::result::Result<(), String> {
        let cannot_run = |error: io::Error| format!("it cannot be run: {error}");
        let (mut child, started) = (self.start(case).map_err(cannot_run)?, Instant::now());
        while started.elapsed() < self.timeout {
            match child.try_wait().map_err(cannot_run)? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(format!("it ended with {status}")),
                None => std::thread::sleep(POLL),
            }
        }
        end(child);
        Err(format!("it ran for over {}", counted(self.timeout.as_secs_f64(), "second")))
    }

    /// The shell gets paths as arguments, and never sees the program's text.
    fn start(&self, case: &reduce::Case) -> io::Result<Child> {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &self.script, "sh"])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        for (name, text) in [("case.ir", Some(&case.source)), ("allocated.ir", case.allocated.as_ref())] {
            if let Some(text) = text {
                let path = self.folder.path().join(name);
                fs::write(&path, text)?;
                shell.arg(path);
            }
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.spawn()
    }
}

/// Ends a test, and whatever it started. It may just have ended by itself, so errors mean nothing.
fn end(mut child: Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    let _ = child.kill();
    let _ = child.wait();
}
