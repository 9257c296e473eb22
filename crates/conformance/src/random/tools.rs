//! Looks for the outside tools, and runs Mesa's drivers behind the runner in `draw.c`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use xshell::{Shell, TempDir, cmd};

use super::{Input, Pixel};

/// What `draw.c` leaves in a discarded pixel.
const BLANK: [u32; 4] = [0xdead_beef; 4];

#[derive(Clone, Copy, PartialEq)]
pub enum Driver {
    Llvmpipe,
    Softpipe,
}

pub struct Tools {
    driver: Driver,
    folder: TempDir,
    /// Runners that wait for a shader. Starting one takes longer than drawing.
    idle: Mutex<Vec<Runner>>,
}

impl Tools {
    /// Builds the runner, and makes sure that every tool works.
    pub fn find(driver: Driver) -> Result<Tools> {
        let sh = Shell::new()?;
        let folder = sh.create_temp_dir()?;
        sh.change_dir(folder.path());
        for (tool, package) in
            [("glslangValidator", "glslang-tools"), ("spirv-opt", "spirv-tools"), ("cc", "gcc")]
        {
            let version = cmd!(sh, "{tool} --version").quiet().output();
            version.with_context(|| format!("cannot run {tool}; install Debian's {package}"))?;
        }
        sh.write_file("draw.c", include_str!("draw.c"))?;
        let built = cmd!(sh, "cc -o draw draw.c -lEGL -lGL").quiet().run();
        built.context("cannot build the runner for Mesa; install Debian's libegl-dev and libgl-dev")?;
        let tools = Tools { driver, folder, idle: Mutex::default() };
        let empty = tools.draw("#version 450\nvoid main() {}", &[]);
        empty.context("cannot start Mesa's driver; install Debian's libegl-mesa0 and libgl1-mesa-dri")?;
        Ok(tools)
    }

    /// What the driver gives for each input, and what it printed.
    pub fn draw(&self, glsl: &str, inputs: &[Input]) -> Result<(Vec<Pixel>, String)> {
        let idle = || self.idle.lock().expect("no thread panics with the lock");
        let waiting = idle().pop();
        let mut runner = waiting.map_or_else(|| Runner::start(self.folder.path(), self.driver), Ok)?;
        let answer = runner.ask(glsl, inputs)?;
        let mut log = String::new();
        runner.log.read_to_string(&mut log)?;
        idle().push(runner);
        let words: Result<Vec<u32>, _> = answer.split_whitespace().map(str::parse).collect();
        let words = words.map_err(|_| anyhow!("Mesa: {}", answer.trim()))?;
        Ok((words.as_chunks().0.iter().map(|&pixel| (pixel != BLANK).then_some(pixel)).collect(), log))
    }
}

struct Runner {
    process: Child,
    answers: BufReader<ChildStdout>,
    /// A file, since a pipe would fill up before the answer came.
    log: File,
}

impl Runner {
    fn start(folder: &Path, driver: Driver) -> Result<Runner> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let log = folder.join(format!("{}.log", STARTED.fetch_add(1, Ordering::Relaxed)));
        let name = if driver == Driver::Softpipe { "softpipe" } else { "llvmpipe" };
        let mut process = Command::new(folder.join("draw"))
            .envs([("LIBGL_ALWAYS_SOFTWARE", "1"), ("GALLIUM_DRIVER", name), ("LP_NUM_THREADS", "0")])
            // softpipe has all that these shaders need, but not all of OpenGL 4.5.
            .envs([
                ("MESA_GL_VERSION_OVERRIDE", "4.5"),
                ("MESA_GLSL_VERSION_OVERRIDE", "450"),
                ("SOFTPIPE_DEBUG", "fs"),
            ])
            // Each shader draws a few pixels once, so neither a cache nor LLVM's optimiser pays.
            .envs([("MESA_SHADER_CACHE_DISABLE", "true"), ("GALLIVM_PERF", "nopt")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(&log)?)
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().context("the runner has no output")?);
        Ok(Runner { process, answers, log: File::open(log)? })
    }

    fn ask(&mut self, glsl: &str, inputs: &[Input]) -> Result<String> {
        let words: String =
            inputs.as_flattened().as_flattened().iter().map(|word| format!(" {word}")).collect();
        let request = format!("{} {}\n{glsl}{words}\n", glsl.len(), inputs.len());
        self.process.stdin.as_mut().context("the runner has no input")?.write_all(request.as_bytes())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        ensure!(answer.ends_with('\n'), "Mesa stopped");
        Ok(answer)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
