//! The Jetpack Compose runtime model as a Rust library.
