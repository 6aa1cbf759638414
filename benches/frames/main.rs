//! What a frame costs, on shapes other than those that the peers are compared on.

mod app;
mod features;
mod shapes;
#[path = "../common/void.rs"]
mod void;

fn main() {
    let criterion = &mut criterion::Criterion::default().configure_from_args();
    shapes::tiny_tree(criterion);
    shapes::rich_rows(criterion);
    shapes::long_strings(criterion);
    shapes::deep_and_narrow(criterion);
    shapes::many_compositions(criterion);
    shapes::derived_diamonds(criterion);
    shapes::racing_writer(criterion);
    shapes::appliers(criterion);
    features::one_node_among_many(criterion);
    features::moved_subtree(criterion);
    features::reused_row(criterion);
    features::reused_item(criterion);
    features::budget();
    criterion.final_summary();
}
