//! Reads JUnit XML. Several documents may follow one another, as after `cat`.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{MAX_TESTS, TestReport, TestResult, TestStatus};

pub fn read(text: &str) -> TestReport {
    let mut parser = Parser::default();
    let damage = parser
        .read(text)
        .err()
        .map(|error| format!("is not XML that can be read: {:.200}", error.to_string()));
    TestReport { results: parser.results, damage }
}

#[derive(Default)]
struct Parser {
    results: Vec<TestResult>,
    /// A test counts only once its element is closed, since its failure may be still to come.
    open: Option<TestResult>,
    /// The text of the failure that is being read is collected here.
    details: Option<String>,
    depth: usize,
}

impl Parser {
    fn read(&mut self, text: &str) -> anyhow::Result<()> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event()? {
                _ if self.results.len() > MAX_TESTS => anyhow::bail!("it has more than {MAX_TESTS} tests"),
                Event::Start(element) => self.start(&element)?,
                Event::End(element) => self.end(element.local_name().as_ref()),
                Event::Text(text) => self.add_text(&text.xml10_content()),
                Event::CData(text) => self.add_text(&text.xml10_content()),
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", name.xml10_content());
                    self.add_text(&quick_xml::escape::unescape(&entity).unwrap_or_default());
                }
                Event::Eof if self.depth > 0 => anyhow::bail!("it ends in the middle"),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn start(&mut self, element: &BytesStart<'_>) -> anyhow::Result<()> {
        self.depth += 1;
        let attribute = |name: &str| {
            let value =
                element.try_get_attribute(name)?.map(|it| it.normalized_value(XmlVersion::Implicit1_0));
            anyhow::Ok(value.transpose()?.unwrap_or_default().into_owned())
        };
        let status = match element.local_name().as_ref() {
            "testcase" => {
                let (class, name) = (attribute("classname")?, attribute("name")?);
                let is_whole = class.is_empty() || class == name || name.starts_with(&format!("{class}."));
                // GoogleTest and CTest say by an attribute that a test was not run, or that it failed.
                let status = match &*attribute("status")? {
                    "notrun" | "disabled" | "skipped" => TestStatus::Skipped,
                    "fail" | "failed" => TestStatus::Failed,
                    _ => TestStatus::Passed,
                };
                self.open =
                    Some(TestResult::new(if is_whole { name } else { format!("{class}.{name}") }, status));
                return Ok(());
            }
            "skipped" => TestStatus::Skipped,
            "failure" => TestStatus::Failed,
            "error" => TestStatus::Crashed,
            _ => return Ok(()),
        };
        if let Some(test) = &mut self.open {
            test.status = test.status.max(status);
            test.add_line(&attribute("message")?);
            self.details = Some(String::new());
        }
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        self.details.iter_mut().for_each(|details| details.push_str(text));
    }

    fn end(&mut self, name: &str) {
        self.depth = self.depth.saturating_sub(1);
        if let Some((details, test)) = self.details.take().zip(self.open.as_mut()) {
            // The text often repeats the message, and a stack trace is mostly the framework's own calls.
            let is_news = |line: &&str| {
                let frames = ["at org.junit.", "at java.base/", "at org.opentest4j.", "at org.assertj."];
                !test.message.contains(line.trim())
                    && !frames.iter().any(|frame| line.trim_start().starts_with(frame))
            };
            let news = Vec::from_iter(details.lines().take(1000).filter(is_news));
            news.into_iter().for_each(|line| test.add_line(line));
        }
        if name == "testcase" {
            self.results.extend(self.open.take());
        }
    }
}
