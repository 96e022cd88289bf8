//! Runs the scripts of `tests/browser`, each in Chromium and in Firefox.

use crate::support::*;

macro_rules! in_browsers {
    ($($script:ident),*) => {$(
        mod $script {
            #[test]
            #[ignore = "needs Chromium, poppler-utils, Node.js and `npm ci` in tests/browser"]
            fn in_chromium() {
                super::run(stringify!($script), "chromium");
            }

            #[test]
            #[ignore = "needs Firefox, poppler-utils, Node.js and `npm ci` in tests/browser"]
            fn in_firefox() {
                super::run(stringify!($script), "firefox");
            }
        }
    )*};
}

fn run(script: &str, engine: &str) {
    let script = format!("{}/tests/browser/{script}.test.js", env!("CARGO_MANIFEST_DIR"));
    Outcome::of(Scratch::new().command("node").env("ENGINE", engine).arg(script)).exits(0);
}

in_browsers!(explorer, truth, kinds);
#[cfg(feature = "service")]
in_browsers!(service, course);
