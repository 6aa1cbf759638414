//! Children on trees of their own.

use std::rc::Rc;

use reprise::{CompositionContext, OwnedComposition, Subcomposer};

use crate::support::*;

fn scene_with_context() -> (Scene<()>, CompositionContext<RecordingTree>) {
    let context = Out::new();
    let scene = Scene::new((), clone!(context, move |cx: &mut Cx, ()| context.put(cx.context())));
    (scene, context.take())
}

fn open_window(
    context: &CompositionContext<RecordingTree>,
    content: impl FnMut(&mut Cx) + 'static,
) -> OwnedComposition<RecordingTree> {
    let tree = RecordingTree::new();
    let root = tree.root();
    context.compose_owned(tree, root, content)
}

#[test]
fn a_lazy_list_in_an_owned_tree_is_laid_out_through_its_handle() {
    let ((mut scene, context), list, state) = (scene_with_context(), Out::new(), State::new(1));
    let window = open_window(
        &context,
        clone!(list, move |cx: &mut Cx| column(cx, |cx| list.put(cx.subcomposer()))),
    );
    scene.frame();
    let list = list.take();
    let lay_out = || {
        let item = clone!(state, move |cx: &mut Cx| {
            watch(cx, "item");
            reader(cx, &state);
        });
        list.layout(&mut window.tree_mut(), |layout| layout.compose(0, item)).unwrap();
        window.tree().text()
    };
    assert_eq!(lay_out(), "column[1]");
    state.set(2);
    assert!(scene.frame());
    assert_eq!(lay_out(), "column[2]");

    drop(window);
    scene.frame();
    assert_log(&["+item", "-item"]);
    scene.assert_ops(&[]);
    scene.assert_idle();
}

#[test]
fn an_owned_tree_that_keeps_its_subcomposer_and_context_is_freed_with_the_recomposer() {
    #[derive(Default)]
    struct Widget {
        rows: Option<Subcomposer<Tree<Widget>, u32>>,
        context: Option<CompositionContext<Tree<Widget>>>,
        _resource: Rc<()>,
    }
    let ((mut scene, context), resource) = (scene_with_context(), Rc::new(()));
    let tree = Tree::new(Widget { _resource: resource.clone(), ..Widget::default() });
    let root = tree.root();
    let window = context.compose_owned(tree, root, |cx| {
        let context = cx.context();
        cx.node(|tree| tree.add(Widget::default()))
            .set((), |tree, node, ()| tree[*node].context = Some(context))
            .subcomposer(|tree, node, rows| tree[*node].rows = Some(rows));
    });
    scene.frame();
    drop((window, scene));
    assert_eq!(Rc::strong_count(&resource), 1);
}

#[test]
fn a_child_on_an_owned_tree_that_is_gone_never_runs() {
    let ((mut scene, context), inner) = (scene_with_context(), Out::new());
    let window = open_window(&context, clone!(inner, move |cx: &mut Cx| inner.put(cx.context())));
    let root = window.tree_mut().add_root("menu");
    scene.frame();
    drop(window);
    scene.frame();
    let menu = inner.take().compose(root, |_| log("menu"));
    assert_eq!(menu.retry().unwrap_err().kind(), ErrorKind::Misuse);
    scene.frame();
    assert_log(&[]);
    drop(menu);
    scene.assert_idle();
}
