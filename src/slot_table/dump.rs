use std::fmt;

use super::table::SlotTable;
use super::walker::SlotItem;
use crate::indent::indent;

/// One line for each group and slot, indented by depth.
impl<G: fmt::Debug, S: fmt::Debug> fmt::Debug for SlotTable<G, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SlotTable")?;
        let mut reader = self.reader();
        let mut depth = 1;
        while depth > 0 {
            let Some(item) = reader.peek() else {
                depth -= 1;
                _ = reader.exit();
                continue;
            };
            writeln!(f)?;
            indent(f, depth)?;
            match item {
                SlotItem::Slot(value) => {
                    write!(f, "slot {value:?}")?;
                    _ = reader.skip();
                }
                SlotItem::Group(data) => {
                    let anchored = reader.anchor().map_or("", |_| "anchored ");
                    write!(f, "{anchored}group {data:?}")?;
                    depth += 1;
                    _ = reader.enter();
                }
            }
        }
        Ok(())
    }
}
