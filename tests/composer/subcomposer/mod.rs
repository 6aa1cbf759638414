//! Composing during layout.

mod layouts;
mod popups;
mod prefetch;

use reprise::Subcomposer;

use crate::support::*;

type List = Subcomposer<RecordingTree, i32>;

/// A list that is shown while the input is not 0, and reused when that changes.
fn list() -> (Scene<i32>, List) {
    let list = Out::new();
    let scene = Scene::new(
        1,
        clone!(list, move |cx: &mut Cx, key| {
            if key != 0 {
                cx.reusable(key, |cx| column(cx, |cx| list.put(cx.subcomposer())));
            }
        }),
    );
    (scene, list.take())
}

fn item(id: i32) -> impl FnMut(&mut Cx) + 'static {
    move |cx| {
        watch(cx, id);
        stateful(cx, &id.to_string());
    }
}

fn try_lay_out<T, F: FnMut(&mut Cx) + 'static>(
    scene: &mut Scene<T>,
    list: &List,
    ids: &[i32],
    content: impl Fn(i32) -> F,
) -> Result<String, Error> {
    list.layout(scene.parts().1, |layout| {
        ids.iter().try_for_each(|&id| layout.compose(id, content(id)).map(drop))
    })?;
    scene.check();
    Ok(scene.text())
}

#[track_caller]
fn lay_out<T>(scene: &mut Scene<T>, list: &List, ids: &[i32]) -> String {
    try_lay_out(scene, list, ids, item).unwrap()
}

fn reading(state: &State<i32>) -> impl FnMut(&mut Cx) + use<> {
    clone!(state, move |cx: &mut Cx| fragile(cx, &state))
}
