//! The outside tools: glslang, `spirv-opt`, and llvmpipe behind the runner in `draw.c`.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, ensure};
use xshell::{Shell, TempDir, cmd};

use super::{Input, Pixel};

/// What `draw.c` leaves in a discarded pixel.
const BLANK: [u32; 4] = [0xdead_beef; 4];

pub struct Tools {
    folder: TempDir,
    /// Runners that wait for a shader. Starting one takes longer than drawing.
    idle: Mutex<Vec<Runner>>,
}

impl Tools {
    /// Builds the runner, and makes sure that every tool works.
    pub fn find() -> Result<Tools> {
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
        built.context("cannot build the runner for llvmpipe; install Debian's libegl-dev and libgl-dev")?;
        let tools = Tools { folder, idle: Mutex::default() };
        let empty = tools.draw("#version 450\nvoid main() {}", &[]);
        empty.context("cannot start llvmpipe; install Debian's libegl-mesa0 and libgl1-mesa-dri")?;
        Ok(tools)
    }

    /// glslang's SPIR-V for a fragment shader, before and after `spirv-opt -O`.
    pub fn spirv(&self, name: &str, glsl: &str, environment: &str) -> Result<[Vec<u8>; 2]> {
        let sh = Shell::new()?;
        let [plain, optimised]: [PathBuf; 2] =
            ["spv", "opt.spv"].map(|extension| self.folder.path().join(format!("{name}.{extension}")));
        let compile = cmd!(sh, "glslangValidator --target-env {environment} -o {plain} --stdin -S frag");
        let optimise = cmd!(sh, "spirv-opt -O {plain} -o {optimised}");
        for (tool, command) in [("glslang", compile.stdin(glsl)), ("spirv-opt", optimise)] {
            let output = command.ignore_status().output()?;
            let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).replace('\n', " ");
            ensure!(output.status.success(), "{tool} fails: {log}");
        }
        Ok([sh.read_binary_file(plain)?, sh.read_binary_file(optimised)?])
    }

    /// What llvmpipe gives for each input.
    pub fn draw(&self, glsl: &str, inputs: &[Input]) -> Result<Vec<Pixel>> {
        let idle = || self.idle.lock().expect("no thread panics with the lock");
        let waiting = idle().pop();
        let mut runner = waiting.map_or_else(|| Runner::start(&self.folder.path().join("draw")), Ok)?;
        let answer = runner.ask(glsl, inputs)?;
        idle().push(runner);
        let words: Result<Vec<u32>, _> = answer.split_whitespace().map(str::parse).collect();
        let words = words.map_err(|_| anyhow!("llvmpipe: {}", answer.trim()))?;
        Ok(words.as_chunks().0.iter().map(|&pixel| (pixel != BLANK).then_some(pixel)).collect())
    }
}

struct Runner {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Runner {
    fn start(program: &Path) -> Result<Runner> {
        let mut process = Command::new(program)
            .envs([("LIBGL_ALWAYS_SOFTWARE", "1"), ("GALLIUM_DRIVER", "llvmpipe"), ("LP_NUM_THREADS", "0")])
            // Each shader draws a few pixels once, so neither a cache nor LLVM's optimiser pays.
            .envs([("MESA_SHADER_CACHE_DISABLE", "true"), ("GALLIVM_PERF", "nopt")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(process.stdout.take().context("the runner has no output")?);
        Ok(Runner { process, answers })
    }

    fn ask(&mut self, glsl: &str, inputs: &[Input]) -> Result<String> {
        let words: String =
            inputs.as_flattened().as_flattened().iter().map(|word| format!(" {word}")).collect();
        let request = format!("{} {}\n{glsl}{words}\n", glsl.len(), inputs.len());
        self.process.stdin.as_mut().context("the runner has no input")?.write_all(request.as_bytes())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        ensure!(answer.ends_with('\n'), "llvmpipe stopped");
        Ok(answer)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}
