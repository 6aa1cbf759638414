//! Scrolls the file browser through its entries, and fails if a median frame takes 1 ms.
//!
//! A frame here is all that the event loop does for it: a key's handler, composition, layout, draw,
//! the escape sequences for the cells that differ, and prefetching. The files are made up in
//! memory, and the output is dropped.

#[path = "../examples/files/browser/mod.rs"]
mod browser;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use browser::{Entry, Files, Kind, Place, browser};
use ratatui::backend::{Backend, ClearType, CrosstermBackend, WindowSize};
use ratatui::buffer::Cell;
use ratatui::layout::{Position, Size};
use reprise::{NextFrame, State};
use reprise_terminal::{App, Error, Event, KeyCode};

const TARGET: Duration = Duration::from_millis(1);
const SCREEN: Size = Size::new(160, 50);
const FRAMES: usize = 1000;

fn main() -> Result<ExitCode, Error> {
    println!("{SCREEN} cells\n  entries  frame        median       p99");
    let mut slowest = Duration::ZERO;
    for count in [100_000, 1_000_000] {
        let mut app = open(count)?;
        let (mut pages, mut lines, mut previews) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..FRAMES {
            for (key, times) in [(KeyCode::PageDown, &mut pages), (KeyCode::Down, &mut lines)] {
                times.push(timed_frame(&mut app, Some(key))?);
                // Then the preview of the selected file arrives from its thread.
                while app.next_frame() != NextFrame::Now {
                    thread::sleep(Duration::from_micros(200));
                }
                previews.push(timed_frame(&mut app, None)?);
            }
        }
        for (name, mut times) in [("page", pages), ("line", lines), ("preview", previews)] {
            times.sort_unstable();
            let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
            println!("{count:9}  {name:9} {median:9.0?} {p99:9.0?}");
            slowest = slowest.max(median);
        }
    }
    Ok(if slowest < TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn open(count: u64) -> Result<App<Sink>, Error> {
    let (files, quit): (Arc<dyn Files>, _) = (Arc::new(MadeUp(count)), State::new(false));
    let start = Place::inside(Path::new("reports"));
    let mut app = App::new(Sink::default(), move |cx| browser(cx, &files, &start, &quit))?;
    // The key is taken once there is a list.
    while !app.handle(&Event::Key(KeyCode::Down.into()))? {
        app.frame(Duration::ZERO)?;
        thread::sleep(Duration::from_millis(10));
    }
    Ok(app)
}

fn timed_frame(app: &mut App<Sink>, key: Option<KeyCode>) -> Result<Duration, Error> {
    let start = Instant::now();
    if let Some(key) = key {
        assert!(app.handle(&Event::Key(key.into()))?, "the list ignores {key}");
    }
    app.frame(Duration::ZERO)?;
    app.prefetch(|| false)?;
    Ok(start.elapsed())
}

struct MadeUp(u64);

impl Files for MadeUp {
    fn list(&self, _: &Path) -> io::Result<Box<dyn Iterator<Item = io::Result<Entry>>>> {
        let now = SystemTime::now();
        Ok(Box::new((0..self.0).map(move |number| {
            let size = number * 2_654_435_761 % 100_000_000;
            let kind = match number % 100 {
                0 => Kind::Special,
                1 => Kind::Unknown,
                _ => Kind::File { size },
            };
            let name = format!("report-{number:07}-{size:x}.txt").into();
            Ok(Entry::new(name, kind, false, Some(now - Duration::from_secs(size))))
        })))
    }

    fn read(&self, file: &Path, _: u64) -> io::Result<Vec<u8>> {
        Ok(format!("A line of {}\n", file.display()).repeat(100).into())
    }
}

/// Encodes the cells as crossterm does, on a screen of a fixed size.
#[derive(Default)]
struct Sink(Vec<u8>);

impl Backend for Sink {
    type Error = io::Error;

    fn draw<'a, I: Iterator<Item = (u16, u16, &'a Cell)>>(&mut self, cells: I) -> io::Result<()> {
        CrosstermBackend::new(&mut self.0).draw(cells)
    }

    fn flush(&mut self) -> io::Result<()> {
        std::hint::black_box(&mut self.0).clear();
        Ok(())
    }

    fn size(&self) -> io::Result<Size> {
        Ok(SCREEN)
    }

    fn window_size(&mut self) -> io::Result<WindowSize> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn get_cursor_position(&mut self) -> io::Result<Position> {
        Ok(Position::ORIGIN)
    }

    fn set_cursor_position<P: Into<Position>>(&mut self, _: P) -> io::Result<()> {
        Ok(())
    }

    fn hide_cursor(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn show_cursor(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn clear(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn clear_region(&mut self, _: ClearType) -> io::Result<()> {
        Ok(())
    }
}
