//! Live literals, tested by editing the source of a running program.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, fs, thread};

const APP: &str = include_str!("app.rs");

struct Project {
    folder: PathBuf,
    source: String,
}

impl Project {
    fn new() -> Self {
        let (root, folder) = (
            Path::new(env!("CARGO_MANIFEST_DIR")),
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("live"),
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = format!(
            "[package]\nname = 'app'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false\n\
             [dependencies]\nproc-macro2 = '1'\n\
             reprise = {{ path = '{}', features = ['live-literals'] }}",
            root.display(),
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let project = Self { folder, source: APP.to_owned() };
        project.save(APP);
        project
    }

    fn build(&self, debug_assertions: bool) -> PathBuf {
        let built = Command::new(env!("CARGO"))
            .args(["build", "--quiet", "--target-dir", "target", "--config"])
            .arg(format!("profile.dev.package.app.debug-assertions={debug_assertions}"))
            .current_dir(&self.folder)
            .output()
            .unwrap();
        let messages = String::from_utf8_lossy(&built.stderr);
        assert!(built.status.success() && !messages.contains("main.rs"), "{messages}");
        self.folder.join("target/debug/app").with_extension(env::consts::EXE_EXTENSION)
    }

    /// Saves as editors do, by replacing the file.
    fn save(&self, text: &str) {
        fs::write(self.folder.join("draft"), text).unwrap();
        fs::rename(self.folder.join("draft"), self.folder.join("src/main.rs")).unwrap();
    }

    fn edit(&mut self, changes: &[(&str, &str)]) {
        for (old, new) in changes {
            assert!(self.source.contains(old), "no {old:?} in the source");
            self.source = self.source.replacen(old, new, 1);
        }
        self.save(&self.source);
    }
}

struct Running(Child, Receiver<String>);

impl Running {
    fn start(program: &Path) -> Self {
        let mut child =
            Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self(child, lines)
    }

    #[track_caller]
    fn expect(&self, line: &str) {
        assert_eq!(self.1.recv_timeout(Duration::from_secs(60)).as_deref(), Ok(line));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn embeds_the_source(program: &Path) -> bool {
    String::from_utf8_lossy(&fs::read(program).unwrap()).contains("None of these would compile")
}

#[test]
fn a_running_program_follows_edits_of_its_literals() {
    let mut project = Project::new();
    assert!(!embeds_the_source(&project.build(false)));
    let program = project.build(true);
    assert!(embeds_the_source(&program));
    let mut app = Running::start(&program);
    app.expect("Hello, 200 -128 1.5 4, 1001, 13");

    project.edit(&[("\"Hello\"", "// A comment moves the rest.\n r#\"\"Hé\"\"#")]);
    app.expect("main.rs: 1 literal updated | \"Hé\", 200 -128 1.5 4, 1001, 13 | title");

    project.edit(&[
        ("200, -128, 1.5", "0x10, 5, -2.25"),
        ("7 - 3", "7 - 5"),
        ("if false", "if true"),
    ]);
    let tree = "\"Hé\", 16 5 -2.25 2, hidden, 1001, 13";
    app.expect(&format!("main.rs: 5 literals updated | {tree} | numbers"));

    // Remembered state is kept, and a file saved with other line ends is the same file.
    project.source = project.source.replacen("1000", "5000", 1);
    project.save(&format!("\u{feff}{}", project.source.replace('\n', "\r\n")));
    app.expect(&format!("main.rs: 1 literal updated | {tree} | "));

    let constant = "this literal is a constant, or is outside any composable";
    let more = "the edit is more than a change of literals";
    for (old, new, line, reason) in [
        ("usize = 11", "usize = 12", 33, constant),
        ("{small} {signed}", "{signed} {small}", 18, constant),
        ("7 - 5", "7 + 5", 18, more),
        ("2_i8", "-2_i8", 19, more),
        ("-2.25", "\"text\"", 17, more),
        ("\"hidden\")", "\"hidden\"", 21, "this is not valid Rust"),
    ] {
        project.save(&project.source.replacen(old, new, 1).replacen("0x10", "99", 1));
        app.expect(&format!("main.rs:{line}: rebuild needed: {reason} | {tree} | "));
    }

    project.edit(&[("0x10", "256")]);
    let tree = tree.replace("16", "200");
    app.expect(&format!("main.rs: 1 literal updated | {tree} | numbers"));
    app.expect(&format!("main.rs:16: rebuild needed: the new value does not fit `u8` | {tree} | "));

    project.save(APP);
    app.expect("main.rs: 7 literals updated | Hello, 200 -128 1.5 4, 1001, 13 | title numbers");

    // A new watcher takes back what the last one applied, if the file is as compiled by then.
    project.save(&APP.replacen("Hello", "Pause", 1));
    app.expect("main.rs: 1 literal updated | Pause, 200 -128 1.5 4, 1001, 13 | title");
    app.expect("paused");
    project.save(APP);
    drop(app.0.stdin.take());
    app.expect("main.rs: 1 literal updated | Hello, 200 -128 1.5 4, 1001, 13 | title");
}
