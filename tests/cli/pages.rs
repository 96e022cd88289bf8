use crate::support::*;

#[test]
#[ignore = "needs Chromium, Node.js and `npm ci` in tests/browser"]
fn the_pages_work_in_a_browser() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/pages.test.js");
    Outcome::of(Scratch::new().command("node").arg(script)).exits(0);
}
