//! Version 1 of the text, which `docs/saved-state.md` specifies. Each line stands on its own.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::codec::{decode, encode_path};
use super::problem::{RestoreError, SaveProblem, SaveProblemKind};
use super::record::{Path, Record, Records, is_well_formed, unstable_key};

pub(super) const VERSION: u64 = 1;
const HEADER: &str = "reprise-saved-state ";
const TRAILER: &str = "end ";

/// It covers the version, so that a line can be trusted even if the header is damaged.
fn checksum(fields: &str) -> String {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(format!("{VERSION}\t").as_bytes());
    hasher.update(fields.as_bytes());
    format!("{:08x}", hasher.finalize())
}

pub(super) fn write(mut records: Records) -> (String, Vec<SaveProblem>) {
    records.sort_by(|(a, _), (b, _)| a.cmp(b));
    let (mut text, mut count) = (format!("{HEADER}{VERSION}\n"), 0);
    let mut problems = Vec::new();
    for (path, record) in records {
        if let Some(type_name) = unstable_key(&path) {
            problems.push(SaveProblem {
                kind: SaveProblemKind::UnstableKey,
                line: None,
                entry: Some(encode_path(&path)),
                data: record.text.clone(),
                reason: format!(
                    "it is under a key of type `{type_name}`, which another build could take for \
                     another key"
                ),
            });
            continue;
        }
        let path = encode_path(&path);
        if let Some(value) = &record.text {
            let fields = format!("{path}\t{}\t{value}", record.inputs);
            text += &format!("{}\t{fields}\n", checksum(&fields));
            count += 1;
        }
        problems.extend(record.flaw.as_ref().map(|flaw| SaveProblem {
            kind: match record.text {
                Some(_) => SaveProblemKind::Altered,
                None => SaveProblemKind::Unsavable,
            },
            line: None,
            entry: Some(path),
            data: None,
            reason: flaw.reason.clone(),
        }));
    }
    (text + &format!("{TRAILER}{count}\n"), problems)
}

pub(super) fn read(data: &[u8]) -> Result<(Records, Vec<SaveProblem>), RestoreError> {
    // A byte that is replaced fails the checksum of its line.
    let text = String::from_utf8_lossy(data).replace("\r\n", "\n");
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.is_empty()) {
        let number_after = |prefix| line.strip_prefix(prefix)?.parse::<u64>().ok();
        match (number_after(HEADER), number_after(TRAILER)) {
            (Some(VERSION), _) => reader.has_header = true,
            (Some(newer), _) if newer > VERSION => return Err(RestoreError::NewerVersion(newer)),
            (_, Some(count)) => reader.expected = Some(count),
            _ => reader.add_entry(number, line),
        }
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    has_header: bool,
    expected: Option<u64>,
    seen: BTreeSet<Path>,
    records: Records,
    problems: Vec<SaveProblem>,
}

impl Reader {
    fn add_entry(&mut self, number: usize, line: &str) {
        match self.parse(number, line) {
            Ok((path, record)) => self.records.push((path, Rc::new(record))),
            Err(reason) => self.problems.push(SaveProblem {
                kind: SaveProblemKind::Damaged,
                line: Some(number),
                entry: (line.split('\t').nth(1))
                    .and_then(|path| decode::<Path>(path).ok())
                    .map(|path| encode_path(&path)),
                data: Some(line.to_owned()),
                reason,
            }),
        }
    }

    fn parse(&mut self, number: usize, line: &str) -> Result<(Path, Record), String> {
        let [sum, written_path, inputs, value] = line.splitn(4, '\t').collect::<Vec<_>>()[..]
        else {
            return Err("it does not have four fields with tabs between them".into());
        };
        if sum != checksum(&line[sum.len() + 1..]) {
            return Err("its checksum does not match".into());
        }
        let path: Path = decode(written_path)?;
        if !is_well_formed(&path) {
            return Err("its path does not lead to a value".into());
        }
        if !self.seen.insert(path.clone()) {
            return Err("an earlier line has the same path".into());
        }
        let record = Record {
            inputs: inputs.to_owned(),
            text: Some(value.to_owned()),
            flaw: None,
            origin: Some((number, written_path.to_owned())),
        };
        Ok((path, record))
    }

    fn finish(mut self) -> Result<(Records, Vec<SaveProblem>), RestoreError> {
        if !self.has_header && self.records.is_empty() {
            return Err(RestoreError::NotSavedState);
        }
        let whole = self.records.len() as u64;
        let gap = match self.expected {
            None => Some("its last line is missing, so it may have been cut short".into()),
            Some(expected) if expected > whole + self.problems.len() as u64 => {
                Some(format!("only {whole} of {expected} entries are there"))
            }
            Some(_) => (!self.has_header).then(|| "its first line is missing".into()),
        };
        self.problems.extend(gap.map(|reason| SaveProblem {
            kind: SaveProblemKind::Incomplete,
            line: None,
            entry: None,
            data: None,
            reason,
        }));
        Ok((self.records, self.problems))
    }
}
