//! Runs the scripts of `tests/browser`. The two longest run only in Chromium, to keep CI short.

use crate::support::*;

macro_rules! in_browser {
    ($engine:ident: $($(#[$condition:meta])? $script:ident),*) => {
        mod $engine {$(
            $(#[$condition])?
            #[test]
            #[ignore = "needs the browser, poppler-utils, Node.js and `npm ci` in tests/browser"]
            fn $script() {
                super::run(stringify!($script), stringify!($engine));
            }
        )*}
    };
}

fn run(script: &str, engine: &str) {
    let script = format!("{}/tests/browser/{script}.test.js", env!("CARGO_MANIFEST_DIR"));
    Outcome::of(Scratch::new().command("node").env("ENGINE", engine).arg(script)).exits(0);
}

in_browser!(chromium: explorer, truth, kinds, #[cfg(feature = "service")] service, #[cfg(feature = "service")] course);
in_browser!(firefox: explorer, truth, #[cfg(feature = "service")] service);
