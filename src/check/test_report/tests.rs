use super::TestReport;

fn read(text: &str) -> String {
    let report = TestReport::read(text);
    let results =
        report.numbered().map(|(name, result)| format!("{name} {:?} {}", result.status, result.message));
    let all = Vec::from_iter(results.chain(report.damage.clone()).map(|line| line.trim_end().to_owned()));
    all.join(" | ")
}

const XML: &str = r#"<?xml version="1.0"?><testsuites><testsuite>
    <testcase classname="T" name="a&lt;b"/>
    <testcase name="b"><failure message="1 != 2">1 != 2
at org.junit.Assert
in &quot;add&quot;</failure><system-out>noise</system-out></testcase>
    <testcase name="c"><error><![CDATA[<boom>]]></error></testcase>
    <testcase name="d"><skipped/></testcase><testcase name="d" status="notrun"/>
    </testsuite></testsuites>"#;

#[test]
fn junit_xml_gives_each_test_its_name_status_and_message() {
    let expected =
        "T.a<b Passed | b Failed 1 != 2\nin \"add\" | c Crashed <boom> | d Skipped | d (2) Skipped";
    assert_eq!(read(XML), expected);
    assert_eq!(TestReport::read(&XML.repeat(2)).results.len(), 10);
}

#[test]
fn no_start_of_a_report_passes_a_test_that_fails_in_the_whole() {
    for end in 1..XML.len() {
        let report = TestReport::read(&XML[..end]);
        let passed = report.results.iter().filter(|result| result.status == super::TestStatus::Passed);
        assert!(passed.into_iter().all(|result| result.name == "T.a<b"), "{end}");
        assert!(report.damage.is_some() || report.results.is_empty(), "{end}");
    }
}

#[test]
fn tap_is_read_with_its_comments_directives_and_plan() {
    let text = "TAP version 14\n1..6\nokay then\nok 1 - adds\nnot ok 2 subtracts\n# got 3\nok 3\nok - c\\# # SKIP later\n\
                not ok 5 - deep\n  ---\n  ok: false\n  ok 9 - forged\n  ...\n";
    let expected = "adds Passed | subtracts Failed got 3 | 3 Passed | c# Skipped | deep Failed ok: false\nok 9 - forged \
                    | has only 5 of the 6 tests that it plans";
    assert_eq!(read(text), expected);
    assert_eq!(read("look 2 x\nsum=ok 1 - a\nsum=not ok 2 - b"), "a Passed | b Failed");
    assert_eq!(read("ok 1 - a\r\nBail out! no disk\r\nok 2 - b"), "a Passed | gives up: no disk");
}

#[test]
fn a_repeated_name_is_not_numbered_into_another_tests_name() {
    assert_eq!(read("ok - a\nnot ok - a\nok - a (2)"), "a Passed | a (3) Failed | a (2) Passed");
}
