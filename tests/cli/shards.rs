use crate::support::*;

/// Creates seven cases in two groups, with one wrong output, and judges them in three shards.
fn sharded() -> Scratch {
    let scratch = Scratch::new();
    for number in 1..=7 {
        scratch
            .case(&number.to_string(), "", "3")
            .write(format!("mine/{number}.out"), if number == 5 { "4" } else { "3" });
    }
    let groups = "[groups.a]\ncases = '[1-4]'\npoints = 30\n[groups.b]\ncases = '[4-7]'\npoints = 80\nscoring = 'sum'\nrequires = 'a'";
    scratch.write("config.toml", groups);
    for part in 1..=3 {
        scratch
            .docket(&format!("run --outputs mine --shard {part}/3 --json {part}.json"))
            .prints(&format!("in shard {part}/3"));
    }
    scratch
}

#[test]
fn merged_shards_are_the_report_of_the_whole_run() {
    let scratch = sharded();
    let merged = scratch.docket("report 3.json 1.json 2.json --json -");
    assert_eq!(merged.exits(1).marks("mine WA 90").report(), scratch.judge("--outputs mine").report());
}

#[test]
fn a_set_that_is_not_one_whole_run_is_refused() {
    let scratch = sharded();
    scratch.docket("report 1.json 3.json").exits(2).says("a shard is missing: 2/3");
    scratch.docket("report 2.json").exits(2).says("a shard is missing: 1/3, 3/3");
    scratch.docket("report 1.json 2.json 3.json 2.json").exits(2).says("are both shard 2/3");
    let refused = |options: &str, cause: &str| {
        scratch.docket(&format!("run --json other.json --outputs {options}"));
        scratch.docket("report 1.json 2.json other.json --html r.html").exits(2).says(cause);
        assert!(!scratch.path("r.html").exists());
    };
    refused("mine", "is a whole report");
    refused("mine --shard 3/4", "the number of shards");
    refused("mine --shard 3/3 --time-limit 1s", "the limits");
    refused("mine --shard 3/3 --ignore-case", "how outputs were checked");
    refused("cases --shard 3/3", "the strategies");
    refused("mine --shard 3/3 --filter '[1-6]'", "the suite");
    // A changed case is detected even though it is not in the third shard.
    scratch.case("1", "", "4");
    refused("mine --shard 3/3", "the suite");
}

#[test]
fn shards_of_two_versions_of_a_source_are_refused() {
    let scratch = crate::grading::two_sums();
    scratch.write("a.py", "print(3)").docket("run -s a.py --shard 1/2 --json 1.json").exits(0);
    scratch.write("a.py", "print(42)").docket("run -s a.py --shard 2/2 --json 2.json").exits(0);
    scratch.docket("report 1.json 2.json").exits(2).says("a strategy's source");
    for shard in ["3/3", "0/2", "3/2", "1"] {
        scratch.docket(&format!("run -s a.py --shard {shard}")).exits(2);
    }
}

#[test]
fn a_grading_in_shards_gives_its_marks_when_they_are_merged() {
    let scratch = crate::grading::two_sums();
    scratch
        .write("class/a.py", "print(3)")
        .grade("class --shard 1/2 --gradebook g.csv")
        .exits(2)
        .says("no whole marks");
    for part in 1..=2 {
        scratch.docket(&format!("grade class --no-sandbox --shard {part}/2 --json {part}.json")).exits(0);
    }
    assert_eq!(
        scratch.docket("report 1.json 2.json --gradebook -").exits(0).out,
        "name,verdict,score\r\na,WA,50\r\n"
    );
}
