//! JUnit XML: a suite for each run. It keeps to the attributes that Jenkins's strictest schema allows.

use std::collections::HashSet;
use std::io::{self, Write};
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::conclusion::Conclusion;
use super::counterexample::{self, Section};
use super::{changes, quality, style, values};
use crate::model::{
    CaseResult, Code, Comparison, Finding, Outcome, Quality, Report, Severity, Speed, Validation, Verdict,
    first_few, printable,
};

type Xml<'a> = Writer<&'a mut dyn Write>;
type Attribute = (&'static str, String);

pub fn junit(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let compared = report.comparison.as_ref().map(|comparison| compared(report, comparison));
    let checks = report.validation.as_ref().map(|validation| checks(report, validation));
    let stress_cases = report.stress.as_ref().map(|_| {
        let quoted = |Section { title, text }| format!("\n\n{title}:\n{text:.10000}");
        let texts: String = counterexample::texts(report).into_iter().map(quoted).collect();
        let with_texts =
            |case: &CaseResult| CaseResult { message: case.message.clone() + &texts, ..case.clone() };
        Vec::from_iter(report.results().map(with_texts))
    });
    let mut suites: Vec<(&str, &[CaseResult])> = match (&compared, &checks, &stress_cases) {
        (Some([cases, speed, quality]), ..) => {
            let measures = [("speed", &speed[..]), ("quality", quality)].into_iter();
            let measures = measures.filter(|(_, cases)| !cases.is_empty());
            [(&*report.runs[1].name, &cases[..])].into_iter().chain(measures).collect()
        }
        (_, Some(checks), _) => vec![("validate", checks)],
        (.., Some(cases)) => vec![(&report.runs[0].name, cases)],
        _ => report.runs.iter().map(|run| (&*run.name, &run.cases[..])).collect(),
    };
    let search = report.bisect.as_ref().map(|_| {
        let Conclusion { outcome, detail, .. } = Conclusion::of(report);
        let verdict = if outcome == Outcome::Success { Verdict::WrongAnswer } else { Verdict::Skipped };
        named_case("first bad commit", verdict, detail)
    });
    suites.extend(search.as_ref().map(|search| ("bisect", std::slice::from_ref(search))));
    // Skipped tests alone would look like a pass.
    let interruption = [named_case("finished", Verdict::JudgeError, "docket was interrupted".to_owned())];
    suites.extend((!report.complete).then_some(("docket", &interruption[..])));
    let [totals @ .., _skipped] = totals("docket", suites.iter().flat_map(|(_, cases)| *cases));
    xml.create_element("testsuites")
        .with_attributes(borrowed(&totals))
        .write_inner_content(|xml| suites.iter().try_for_each(|(name, cases)| suite(xml, name, cases)))?;
    writeln!(xml.get_mut())
}

fn named_case(name: &str, verdict: Verdict, message: String) -> CaseResult {
    CaseResult::unmeasured(&name.into(), verdict, message)
}

/// Returns the new side's cases, and its speed and its quality as a case each. Only a regression fails, so what failed before is skipped.
fn compared(report: &Report, comparison: &Comparison) -> [Vec<CaseResult>; 3] {
    let [still_failing, undecided] =
        [&comparison.still_failing, &comparison.undecided].map(HashSet::<_>::from_iter);
    let case = |(old, new): (&CaseResult, &CaseResult)| match &new.name {
        name if still_failing.contains(name) => CaseResult {
            verdict: Verdict::Skipped,
            message: format!("{} before, and {} now: {}", old.verdict, new.verdict, new.message),
            ..new.clone()
        },
        name if undecided.contains(name) && report.complete => {
            CaseResult::unmeasured(name, Verdict::JudgeError, changes::cause([old, new]).to_owned())
        }
        _ => new.clone(),
    };
    let verdict = match comparison.speed {
        Speed::Slower => Verdict::TimeLimit,
        Speed::Inconclusive => Verdict::Skipped,
        Speed::Faster | Speed::Same => Verdict::Accepted,
    };
    let message = format!("{}: {}", changes::speed_word(comparison), changes::speed(comparison));
    let speed = (!comparison.ignores_speed).then(|| named_case("no slower", verdict, message));
    let quality = comparison.values.as_ref().map(|found| {
        let verdict = match found.quality {
            Quality::Worse => Verdict::WrongAnswer,
            Quality::Inconclusive => Verdict::Skipped,
            Quality::Better | Quality::Same => Verdict::Accepted,
        };
        let message = format!("{}: {}", quality::word(found.quality), quality::evidence(found));
        let data = found.quality_ratio.map(|ratio| ("ratio".to_owned(), ratio)).into_iter().collect();
        CaseResult { data, ..named_case("no worse", verdict, message) }
    });
    let cases = report.runs[0].cases.iter().zip(&report.runs[1].cases).map(case).collect();
    [cases, Vec::from_iter(speed), Vec::from_iter(quality)]
}

/// Returns each check as a case. One that was not run is skipped, and so is one whose warnings do not fail.
fn checks(report: &Report, validation: &Validation) -> Vec<CaseResult> {
    let case = |code: &Code, verdict, message| named_case(&code.to_string(), verdict, message);
    let checked = validation.checked.iter().map(|code| {
        let line = |Finding { severity, cases, message, fix, .. }: &Finding| {
            format!("{severity}: {message} [{}]; {fix}", first_few(cases.iter())).replace(" []", "")
        };
        let findings = report.findings().iter().filter(|finding| finding.code == *code);
        let lines: Vec<String> = findings.map(line).collect();
        let is_fatal = validation.strict || code.severity() == Severity::Error;
        let failure = if is_fatal { Verdict::WrongAnswer } else { Verdict::Skipped };
        case(code, if lines.is_empty() { Verdict::Accepted } else { failure }, lines.join("\n"))
    });
    let skipped = validation.not_run.iter().flat_map(|skipped| {
        skipped.checks.iter().map(|code| case(code, Verdict::Skipped, skipped.reason.clone()))
    });
    let unfinished = if validation.problems.is_empty() { "mutation" } else { "contest" };
    let error = validation.error.clone().map(|cause| named_case(unfinished, Verdict::JudgeError, cause));
    checked.chain(skipped).chain(error).collect()
}

fn suite(xml: &mut Xml<'_>, name: &str, cases: &[CaseResult]) -> io::Result<()> {
    let class = printable(name);
    let element = xml.create_element("testsuite").with_attributes(borrowed(&totals(name, cases.iter())));
    let total = values::sum(cases);
    let mean_score = || cases.iter().map(|case| case.score).sum::<f64>() / cases.len() as f64;
    let properties = total.map(|total| [("total_value", total), ("mean_score", mean_score())]);
    let written = element.write_inner_content(|xml| {
        properties.map_or(Ok(()), |properties| write_properties(xml, &properties))?;
        cases.iter().try_for_each(|result| case(xml, &class, result))
    });
    written.map(drop)
}

fn write_properties(xml: &mut Xml<'_>, properties: &[(&str, f64)]) -> io::Result<()> {
    let write = |xml: &mut Xml<'_>, &(name, value): &(&str, f64)| {
        let attributes = [("name", name), ("value", &value.to_string())];
        xml.create_element("property").with_attributes(attributes).write_empty().map(drop)
    };
    let element = xml.create_element("properties");
    element
        .write_inner_content(|xml| properties.iter().try_for_each(|property| write(xml, property)))
        .map(drop)
}

fn case(xml: &mut Xml<'_>, class: &str, result: &CaseResult) -> io::Result<()> {
    let name = printable(&result.name);
    let time = seconds(result.cpu.unwrap_or_default());
    let attributes = [("name", &*name), ("classname", class), ("time", &time)];
    let element = xml.create_element("testcase").with_attributes(attributes);
    let of_value = result
        .value
        .zip(result.best)
        .map(|(value, best)| [("value", value), ("best", best), ("score", result.score)]);
    let data = result.data.iter().map(|(name, &figure)| (name.as_str(), figure));
    let figures = of_value.into_iter().flatten().chain(data);
    let figures: String = figures.map(|(name, figure)| format!("{} = {figure}\n", printable(name))).collect();
    let tag = tag(result.verdict);
    if tag.is_none() && figures.is_empty() {
        return element.write_empty().map(drop);
    }
    let written = element.write_inner_content(|xml| {
        tag.map_or(Ok(()), |tag| outcome(xml, tag, result))?;
        if !figures.is_empty() {
            xml.create_element("system-out").write_text_content(BytesText::new(figures.trim_end()))?;
        }
        Ok(())
    });
    written.map(drop)
}

fn outcome(xml: &mut Xml<'_>, tag: &str, result: &CaseResult) -> io::Result<()> {
    // GitLab shows only the text, and Jenkins leads with the message.
    let verdict = result.verdict.to_string();
    let heading = format!("{verdict} ({})", result.verdict.meaning());
    let description =
        result.description.iter().map(|text| format!("{}\n", printable(text))).collect::<String>();
    let text = format!("{heading}\n{description}{}", style::paragraph(&result.message));
    let message = style::lines(&result.message).next().map_or(heading, |first| format!("{verdict}: {first}"));
    let element = xml.create_element(tag).with_attributes([("type", &*verdict), ("message", &message)]);
    element.write_text_content(BytesText::new(text.trim_end())).map(drop)
}

fn tag(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Accepted => None,
        Verdict::JudgeError => Some("error"),
        Verdict::Skipped => Some("skipped"),
        _ => Some("failure"),
    }
}

fn totals<'a>(name: &str, cases: impl Iterator<Item = &'a CaseResult> + Clone) -> [Attribute; 6] {
    let with = |wanted| cases.clone().filter(|case| tag(case.verdict) == Some(wanted)).count().to_string();
    [
        ("name", printable(name)),
        ("time", seconds(cases.clone().filter_map(|case| case.cpu).sum())),
        ("tests", cases.clone().count().to_string()),
        ("failures", with("failure")),
        ("errors", with("error")),
        ("skipped", with("skipped")),
    ]
}

fn borrowed(attributes: &[Attribute]) -> impl Iterator<Item = (&str, &str)> {
    attributes.iter().map(|(key, value)| (*key, value.as_str()))
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}
