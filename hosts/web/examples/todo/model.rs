//! The list, and all that can be done to it. Nothing here knows of the DOM.

use reprise::State;

#[derive(Clone, PartialEq)]
pub(crate) struct Todo {
    pub(crate) id: u32,
    pub(crate) title: String,
    pub(crate) done: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Filter {
    All,
    Active,
    Done,
}

impl Filter {
    pub(crate) fn shows(self, todo: &Todo) -> bool {
        match self {
            Self::All => true,
            Self::Active => !todo.done,
            Self::Done => todo.done,
        }
    }
}

/// Made of handles, so a clone is the same list and a composable that takes it can skip.
#[derive(Clone, PartialEq)]
pub(crate) struct Todos {
    pub(crate) list: State<Vec<Todo>>,
    pub(crate) filter: State<Filter>,
    last_id: State<u32>,
}

impl Todos {
    pub(crate) fn new() -> Self {
        Self {
            list: State::new(Vec::new()),
            filter: State::new(Filter::All),
            last_id: State::new(0),
        }
    }

    pub(crate) fn count(&self, filter: Filter) -> usize {
        let list = self.list.read();
        list.iter().filter(|todo| filter.shows(todo)).count()
    }

    /// Adds nothing for a blank title.
    pub(crate) fn add(&self, title: &str) {
        if let Some(title) = tidy(title) {
            let (id, done) = (self.last_id.get() + 1, false);
            self.last_id.set(id);
            self.list.update(|list| list.push(Todo { id, title, done }));
        }
    }

    /// Keeps the old title if the new one is blank.
    pub(crate) fn rename(&self, id: u32, title: &str) {
        if let Some(title) = tidy(title) {
            self.edit(id, |list, index| list[index].title = title);
        }
    }

    pub(crate) fn toggle(&self, id: u32) {
        self.edit(id, |list, index| list[index].done ^= true);
    }

    pub(crate) fn move_to_top(&self, id: u32) {
        self.edit(id, |list, index| {
            let todo = list.remove(index);
            list.insert(0, todo);
        });
    }

    pub(crate) fn delete(&self, id: u32) {
        self.edit(id, |list, index| drop(list.remove(index)));
    }

    pub(crate) fn clear_done(&self) {
        self.list.update(|list| list.retain(|todo| !todo.done));
    }

    /// A deleted row can get events until the next frame, so there may be nothing to edit.
    fn edit(&self, id: u32, edit: impl FnOnce(&mut Vec<Todo>, usize)) {
        self.list.update(|list| {
            if let Some(index) = list.iter().position(|todo| todo.id == id) {
                edit(list, index);
            }
        });
    }
}

fn tidy(title: &str) -> Option<String> {
    let title = title.trim();
    (!title.is_empty()).then(|| title.to_owned())
}
