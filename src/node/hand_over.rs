//! Runs the command that follows `--`. On Unix the command replaces this process (`exec`, which Node 20 lacks), so the
//! command gets each signal exactly once, and the caller sees the command's own exit status.

use std::{io, process::Command};

use napi_derive::napi;

/// How the command ended, if this process is still there to tell.
#[napi(object)]
pub struct Ending {
    pub status: i32,
    /// Why the command could not be started.
    pub failure: Option<String>,
}

/// The statuses that `env` and the shells give.
const NOT_FOUND: i32 = 127;
const NOT_STARTED: i32 = 126;

/// Runs `program` with no shell. Its environment is that of this process, less `unset`, plus `variables`, each of
/// which is a name and a value.
#[napi(catch_unwind)]
pub fn hand_over(program: String, args: Vec<String>, variables: Vec<(String, String)>, unset: Vec<String>) -> Ending {
    let ending = platform::command(&program).and_then(|mut command| {
        for name in unset {
            command.env_remove(name);
        }
        platform::run(command.args(args).envs(variables))
    });
    match ending {
        Ok(status) => Ending { status, failure: None },
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Ending { status: NOT_FOUND, failure: Some(format!("Cannot run '{program}': it is not found")) }
        }
        Err(error) => Ending { status: NOT_STARTED, failure: Some(format!("Cannot run '{program}': {error}")) },
    }
}

#[cfg(unix)]
mod platform {
    use std::{
        env,
        os::unix::{fs::PermissionsExt, process::CommandExt},
        path::Path,
    };

    use super::{Command, io};

    /// The program is looked for in the caller's `PATH`, since a container's is for another machine.
    pub fn command(program: &str) -> io::Result<Command> {
        let Some(folders) = env::var_os("PATH").filter(|_| !program.contains('/')) else {
            return Ok(Command::new(program));
        };
        let is_executable =
            |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
        // An empty entry is the working directory.
        let mut paths = env::split_paths(&folders).map(|folder| Path::new(".").join(folder).join(program));
        let mut command = Command::new(paths.find(|path| is_executable(path)).ok_or(io::ErrorKind::NotFound)?);
        command.arg0(program);
        Ok(command)
    }

    pub fn run(command: &mut Command) -> io::Result<i32> {
        undo_node_start();
        Err(command.exec())
    }

    /// Node closes its standard streams on `exec`, makes pipes non-blocking, and ignores two signals.
    fn undo_node_start() {
        // SAFETY: these calls take no pointer, and one on a closed descriptor only fails.
        unsafe {
            for descriptor in [libc::STDIN_FILENO, libc::STDOUT_FILENO, libc::STDERR_FILENO] {
                libc::fcntl(descriptor, libc::F_SETFD, 0);
                libc::fcntl(descriptor, libc::F_SETFL, libc::fcntl(descriptor, libc::F_GETFL) & !libc::O_NONBLOCK);
            }
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Command, NOT_STARTED, io};

    pub fn command(program: &str) -> io::Result<Command> {
        Ok(Command::new(program))
    }

    /// The console itself sends Ctrl-C to the command.
    pub fn run(command: &mut Command) -> io::Result<i32> {
        Ok(command.status()?.code().unwrap_or(NOT_STARTED))
    }
}
