//! The web page. It has the report's style and scripts, and shows reports and feedback as `render` writes them.

use askama::Template;

use crate::render::{SCRIPTS, STYLE};

/// These scripts follow the report's. They all share one scope, and the last starts the page.
const OWN_SCRIPTS: [&str; 14] = [
    include_str!("api.js"),
    include_str!("parts.js"),
    include_str!("upload.js"),
    include_str!("mark.js"),
    include_str!("notices.js"),
    include_str!("course.js"),
    include_str!("assignment.js"),
    include_str!("submission.js"),
    include_str!("submissions.js"),
    include_str!("rules.js"),
    include_str!("class.js"),
    include_str!("queue.js"),
    include_str!("people.js"),
    include_str!("main.js"),
];
const OWN_STYLE: &str = include_str!("page.css");

#[derive(Template)]
#[template(path = "service.html", config = "src/render/html/askama.toml")]
struct Page;

pub fn html() -> anyhow::Result<String> {
    Ok(Page.render()?)
}

pub fn script() -> String {
    [&SCRIPTS[..], &OWN_SCRIPTS].concat().concat()
}
