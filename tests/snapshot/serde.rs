use reprise::*;

type Document =
    (State<String>, ThreadState<u8>, StateList<State<u8>>, StateMap<String, bool>, StateSet<u8>);

const TEXT: &str = r#"["title",1,[2,3],{"done":true},[4]]"#;

#[test]
fn state_round_trips_as_its_contents_and_saving_is_a_tracked_read() {
    let document: Document = serde_json::from_str(TEXT).unwrap();
    let observer = Observer::new();
    assert_eq!(observer.observe("save", || serde_json::to_string(&document).unwrap()), TEXT);
    document.2.get(1).unwrap().set(9);
    assert_eq!(observer.take_invalid(), ["save"]);
}

#[test]
fn data_of_the_wrong_shape_is_an_error() {
    assert!(serde_json::from_str::<Document>(&TEXT.replace("[4]", "4")).is_err());
}
